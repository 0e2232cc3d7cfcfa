// Package patterns says in a few sentences what a phase's traffic is like: a known pattern, heavy
// collectives, overloaded ranks, floods of tiny messages, and traffic that leaves the nodes.
// What costs time is the matter of package findings.
package patterns
