// Package busy tests gomon's times with a bound, busy rank on every core, as on a cluster.
// There the keeper can run only by delaying a rank.
//
// The tests need the machine to themselves, so they have the build tag "alone" and run after all others.
package busy
