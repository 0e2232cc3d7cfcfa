// Package place assigns ranks to nodes and sockets so that less traffic leaves
// them.
//
// # Method
//
//   - Recursive bisection divides the ranks at the exact sizes of the nodes. Each step
//     keeps the best of up to 24 multilevel tries: heavy-edge matching, then
//     Fiduccia-Mattheyses refinement. Weights have 64 bits.
//   - Neighbouring nodes exchange ranks in pairs, and clusters of up to six are divided
//     anew, while that gains.
//   - The ranks of each node are divided among its sockets in the same way.
//
// A uniform collective becomes edges only among the ranks that are being divided, and only
// a sample if they are many. What costs the same in every placement, such as an allreduce
// over full nodes, is left out. The figures, and the choice between the result and the
// plain orders, come from the exact matrix.
//
// The search has a fixed seed, one thread, and a budget of work instead of time, so the
// same input gives the same answer.
package place
