// Package waits works out who waited for whom, and which ranks the waiting starts from.
//
// A rank knows its peer only in a call on one request. The late rank of a collective
// (collectives.go), or of a call on many requests (requests.go), shows only when the
// ranks' profiles are compared. [Of] returns all waits, and [Roots] follows them back.
package waits
