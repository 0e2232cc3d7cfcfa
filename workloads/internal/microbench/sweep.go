// Package microbench holds the classic MPI microbenchmarks. Each is a type whose
// fields size it. Its Run, which every rank calls, times it. Beside each call
// of a loop, Run lists that loop's traffic in the world's Expected.
//
// The timed loops are in C, and need the build tag "mpi".
package microbench

// Sweep is a series of message sizes that double.
type Sweep struct {
	MinBytes, MaxBytes int
	Iterations         int
	// Budget, unless 0, cuts the iterations of a step to about so many bytes.
	Budget int
}

// Step is one timed loop.
type Step struct {
	Bytes, Iterations int
	Depth             int // messages in flight, where there can be several
}

// minIterations is as far as a budget cuts.
const minIterations = 4

// steps returns a step for each size, given the messages in one iteration.
func (s Sweep) steps(messages int) []Step {
	var steps []Step
	for bytes := s.MinBytes; bytes <= s.MaxBytes; bytes = max(1, 2*bytes) {
		iterations := s.Iterations
		if s.Budget > 0 && bytes > 0 {
			iterations = min(iterations, max(minIterations, s.Budget/(bytes*messages)))
		}
		steps = append(steps, Step{Bytes: bytes, Iterations: iterations})
	}
	return steps
}

// Pair is a rank that sends, and the rank that it sends to.
type Pair struct{ Sender, Receiver int }

// Pairs joins each even rank with the next one. A single rank is its own partner.
func Pairs(ranks int) []Pair {
	if ranks == 1 {
		return []Pair{{0, 0}}
	}
	var pairs []Pair
	for sender := 0; sender+1 < ranks; sender += 2 {
		pairs = append(pairs, Pair{sender, sender + 1})
	}
	return pairs
}
