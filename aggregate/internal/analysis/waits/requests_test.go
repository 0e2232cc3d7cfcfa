package waits

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gomon/aggregate"
	"gomon/monitor/prof"
)

// halo has every rank send at once, and then wait for all its neighbours in one call.
func (s *simulation) halo(neighbours func(rank int) []int) {
	sent := slices.Clone(s.now)
	for rank := range s.now {
		w, until := prof.Wait{Peer: prof.UnknownPeer}, sent[rank]
		for _, peer := range neighbours(rank) {
			until = max(until, sent[peer])
			w.Candidates = append(w.Candidates, prof.Candidate{Peer: peer, Time: time.Hour})
		}
		s.spend(rank, "MPI_Waitall", w, until+5*time.Microsecond)
	}
}

func torus(width, height int) func(int) []int {
	return func(rank int) []int {
		x, y := rank%width, rank/width
		around := []int{y*width + (x+1)%width, y*width + (x+width-1)%width, (y+1)%height*width + x, (y+height-1)%height*width + x}
		return slices.DeleteFunc(around, func(peer int) bool { return peer == rank })
	}
}

// leadsTo returns the part of all waiting that ends at a rank, when each wait is followed to the waits of its peer.
func leadsTo(phase *aggregate.Phase, late int) float64 {
	waits := listOf(phase)
	part, total := make([]float64, phase.Size), make([]float64, phase.Size)
	for _, w := range waits {
		total[w.Rank] += w.Time.Seconds()
	}
	for range phase.Size {
		next := make([]float64, phase.Size)
		for _, w := range waits {
			if w.Peer >= 0 {
				next[w.Rank] += part[w.Peer] * w.Time.Seconds() / total[w.Rank]
			}
		}
		part, next[late] = next, 1
	}
	var led, all float64
	for rank, seconds := range total {
		if rank != late {
			led, all = led+part[rank]*seconds, all+seconds
		}
	}
	return led / all
}

func TestWaitallLeadsToASteadilyLatePeer(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 4))
	for range 30 {
		width, height := 3+r.IntN(5), 1+r.IntN(5)
		s, late, delay := simulate(r, width*height, false), r.IntN(width*height), ms/4+time.Duration(r.Int64N(int64(2*ms)))
		for range 500 {
			s.work(delay, late)
			for rank := range s.now { // a short send, to a neighbour that may happen to work a little longer
				s.spend(rank, "MPI_Send", prof.Wait{Peer: torus(width, height)(rank)[0]}, s.now[rank]+100)
			}
			s.halo(torus(width, height))
		}
		for _, phase := range []*aggregate.Phase{s.finish(t), s.finishInPhases(t, 200*ms).Whole} {
			part, roots := leadsTo(phase, late), Roots(phase)
			if part < 0.9 || len(roots) == 0 || roots[0].Rank != late {
				t.Errorf("%d by %d: %.2f of the waiting leads to rank %d, and the roots are %+v", width, height, part, late, roots)
			}
		}
	}
}

func TestWaitallNamesItsCandidatesWhereNoneStandsOut(t *testing.T) {
	const size = 8
	for name, late := range map[string]func(step int) []int{
		"balanced": func(int) []int { return nil },
		"in turn":  func(step int) []int { return []int{step * 3 % size} },
	} {
		s := simulate(rand.New(rand.NewPCG(3, 4)), size, false)
		for step := range 4000 {
			s.work(ms, late(step)...)
			s.halo(torus(size, 1))
		}
		for _, w := range listOf(s.finish(t)) {
			if want := prof.GroupOf(slices.Sorted(slices.Values(torus(size, 1)(w.Rank)))...); w.Peer != prof.UnknownPeer || !slices.Equal(w.Candidates, want) {
				t.Errorf("%s: got %+v, want the candidates %v", name, w, want)
			}
		}
	}
}

// The late rank's neighbours wait for it in the collective, and have only the transfer in MPI_Waitall.
func TestWaitallIsNotBlamedForWaitingElsewhere(t *testing.T) {
	s := simulate(rand.New(rand.NewPCG(4, 4)), 6, false)
	for range 1000 {
		s.work(ms, 2)
		s.collective("MPI_Barrier", prof.WorldComm, upTo(6))
		s.halo(torus(6, 1))
	}
	for _, w := range listOf(s.finish(t)) {
		if w.Function == "MPI_Waitall" && w.Peer != prof.UnknownPeer {
			t.Errorf("got %+v", w)
		}
	}
}
