// Package hang says why a job does not get on, from the states of its ranks.
//
// Two graphs are drawn over the ranks. In the first a rank points to all that could
// release it; one that reaches no rank that may still act is deadlocked. In the second
// it points to those that it most likely waits for, and the components that nothing
// leads out of hold the suspects. A collective or a wildcard is a node of its own,
// so both graphs grow as the job does.
package hang
