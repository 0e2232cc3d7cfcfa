// Package exact holds the tests that gomon counts every call, on every kind of
// handle, as docs/counting.md says: random programs that keep a ledger of their
// own, and small ones with known answers.
//
// Every number in the profiles is compared with the ledger. Each program makes every call
// in every form while it replaces its datatypes, communicators and windows. The test fails
// if its seeds leave a call uncovered. faults_test.go lists the legal calls that a library
// itself fails on, which are left out there. More seeds may meet more such faults; the log
// then says at which call.
//
//	go test ./workloads/tests/exact -run Random -seeds 100
package exact
