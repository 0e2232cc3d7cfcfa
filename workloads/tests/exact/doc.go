// Package exact holds the tests that gomon counts every call, on every kind of
// handle, as docs/counting.md says: random programs that keep a ledger of their
// own, and small ones with known answers.
package exact
