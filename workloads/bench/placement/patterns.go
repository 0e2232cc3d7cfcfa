package main

import (
	"bytes"
	"math"
	"math/rand/v2"
	"time"

	"gomon/aggregate"
	"gomon/monitor/prof"
)

// pattern makes up the sends of a job.
type pattern func(ranks int, r *rand.Rand, send func(src, dst int, bytes uint64))

// torus is a periodic cube, with equal traffic across each face.
func torus(ranks int, _ *rand.Rand, send func(int, int, uint64)) {
	side := int(math.Round(math.Cbrt(float64(ranks))))
	for v := range ranks {
		for stride := 1; stride < ranks; stride *= side {
			at := v / stride % side
			next := v + ((at+1)%side-at)*stride
			send(v, next, 1<<36)
			send(next, v, 1<<36)
		}
	}
}

// mesh is like an unstructured decomposition: random points in a unit cube of
// so many dimensions, each talking to about a dozen, and most to the nearest.
func mesh(dimensions int) pattern {
	return func(ranks int, r *rand.Rand, send func(int, int, uint64)) {
		points := make([][3]float64, ranks)
		for i := range points {
			for d := range dimensions {
				points[i][d] = r.Float64()
			}
		}
		reach := math.Pow(3.5/float64(ranks), 1/float64(dimensions))
		for u, p := range points {
			for v, q := range points {
				x, y, z := p[0]-q[0], p[1]-q[1], p[2]-q[2]
				if distance := math.Sqrt(x*x + y*y + z*z); u != v && distance < reach {
					send(u, v, 1+uint64(1e10*(1-distance/reach)))
				}
			}
		}
	}
}

// powerLaw has a few hubs: each rank talks to four, chosen by how many partners they have.
func powerLaw(ranks int, r *rand.Rand, send func(int, int, uint64)) {
	ends := []int{0}
	for v := 1; v < ranks; v++ {
		for range 4 {
			u := ends[r.IntN(len(ends))]
			send(v, u, 1+uint64(1e9*r.ExpFloat64()))
			ends = append(ends, u, v)
		}
	}
}

// teams are groups of 10 to 109 ranks, with one send in five to any rank at all.
func teams(ranks int, r *rand.Rand, send func(int, int, uint64)) {
	for first := 0; first < ranks; {
		size := min(10+r.IntN(100), ranks-first)
		for i := range 10 * size {
			dst := first + r.IntN(size)
			if i%5 == 0 {
				dst = r.IntN(ranks)
			}
			send(first+i/10, dst, 1<<(20+r.IntN(12)))
		}
		first += size
	}
}

// profiles returns the text of a pattern's profiles, with its ranks shuffled.
func (p pattern) profiles(ranks int) []byte {
	r := rand.New(rand.NewPCG(uint64(ranks), 7))
	shuffled, flows := r.Perm(ranks), make([][]prof.Flow, ranks)
	p(ranks, r, func(src, dst int, bytes uint64) {
		flows[shuffled[src]] = append(flows[shuffled[src]], prof.Flow{
			Kind: prof.P2P, Comm: prof.WorldComm, Peer: shuffled[dst],
			Volume: prof.Volume{Bytes: bytes, Msgs: 1}, Sizes: prof.Histogram{{Bucket: prof.Bucket(bytes), Msgs: 1}},
		})
	})
	var text bytes.Buffer
	start := time.Date(2026, 1, 5, 9, 30, 0, 0, time.UTC)
	for rank := range ranks {
		profile := &prof.Profile{
			Rank: rank, Observed: aggregate.App.Kinds(), Flows: flows[rank],
			Run:   prof.Run{Size: ranks, Job: "made-up", Host: "localhost", PID: rank + 1, Start: start},
			Phase: prof.Phase{Begin: start, End: start, Flags: prof.Compact},
			Comms: []prof.Comm{{ID: prof.WorldComm, Members: prof.Group{{First: 0, Count: ranks, Step: 1}}}},
		}
		profile.Normalize()
		text.Write(prof.Marshal(profile))
	}
	return text.Bytes()
}
