// Package survey adds up the jobs in a site's spool: who uses the machine, what
// MPI costs them, and which hosts hold them up.
//
// Each job file is read once and boiled down to a digest, which an index keeps.
// All that a file says comes from some user, so a digest has bounded room.
package survey
