// Package patterns says in a few lines what a phase's traffic is like.
//
// [Of] looks for a known pattern, heavy collectives, ranks with far more than their
// share, floods of tiny messages and traffic that leaves the nodes. Each [Finding]
// is one sentence with its numbers; a topic with nothing to say is left out.
// What costs time, and the verdict, are the matter of gomon/aggregate/internal/analysis/findings.
package patterns
