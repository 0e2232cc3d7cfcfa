package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"gomon/monitor/prof"
)

// run is a generated job: a periodic 3-D stencil with an allreduce on the world.
type run struct {
	sides     [3]int
	compact   bool
	timed     bool
	asOpenMPI bool // only the lines that Open MPI's monitor writes
}

func (r run) ranks() int { return r.sides[0] * r.sides[1] * r.sides[2] }

// form describes the run's files.
func (r run) form() string {
	form := "dense C rows"
	if r.compact {
		form = "compact"
	}
	if r.timed {
		form += ", with time"
	}
	if r.asOpenMPI {
		form += ", Open MPI's"
	}
	return form
}

const (
	steps       = 1000
	faceBytes   = 8192
	reduceBytes = 8
)

// totalBytes is what a summary of the run must report for p2p.
func (r run) totalBytes() int { return r.ranks() * 6 * steps * faceBytes }

func (r run) profile(rank int) *prof.Profile {
	size, start := r.ranks(), time.Date(2026, 1, 5, 9, 30, 0, 0, time.UTC)
	flow := func(kind prof.Kind, peer int, bytes uint64) prof.Flow {
		return prof.Flow{Kind: kind, Comm: prof.WorldComm, Peer: peer, Volume: prof.Volume{Bytes: steps * bytes, Msgs: steps},
			Sizes: prof.Histogram{{Bucket: prof.Bucket(bytes), Msgs: steps}}}
	}
	reduced := prof.Volume{Bytes: steps * reduceBytes * uint64(size-1), Msgs: steps}
	p := &prof.Profile{
		Rank: rank, Observed: prof.KindsOf(prof.P2P, prof.RMA, prof.Coll),
		Run:   prof.Run{Size: size, Job: "generated", Host: fmt.Sprint("node", rank/64), PID: rank, Start: start, Command: "./stencil"},
		Phase: prof.Phase{Index: 1, Prefix: "phase_1", Begin: start, End: start.Add(time.Hour)},
		Comms: []prof.Comm{{ID: prof.WorldComm, Name: "MPI_COMM_WORLD", Members: prof.Group{{Count: size, Step: 1}},
			Classes: [prof.NumClasses]prof.Volume{prof.AllToAll: reduced}}},
		Flows: []prof.Flow{flow(prof.Coll, prof.AllPeers, reduceBytes)},
		Calls: []prof.Call{{Function: "MPI_Allreduce", Calls: steps, Bytes: reduced.Bytes},
			{Function: "MPI_Isend", Calls: 6 * steps, Bytes: 6 * steps * faceBytes}},
	}
	if r.compact {
		p.Phase.Flags = prof.Compact
	} else { // recursive doubling
		p.Observed |= prof.KindsOf(prof.Internal)
		for distance := 1; distance < size; distance *= 2 {
			piece := flow(prof.Internal, rank^distance, reduceBytes)
			piece.Comm = prof.NoComm
			p.Flows = append(p.Flows, piece)
		}
	}
	stride := 1
	for _, side := range r.sides {
		at := rank / stride % side
		for _, next := range []int{(at + 1) % side, (at + side - 1) % side} {
			p.Flows = append(p.Flows, flow(prof.P2P, rank+(next-at)*stride, faceBytes))
		}
		stride *= side
	}
	if r.timed {
		p.Timing = timing(p)
	}
	p.Normalize()
	return p
}

// timing is what the shim writes for such a program: a dozen sites, and a stack for each that takes
// time. All ranks wait for rank 7 in the allreduce, and a little for their neighbours.
func timing(p *prof.Profile) *prof.Timing {
	const allreduce, waitall = 0, 11
	random := rand.New(rand.NewPCG(uint64(p.Rank), 0))
	about := func(d time.Duration) time.Duration { return d + time.Duration(random.Int64N(int64(d/100))) }
	forLate := about(20 * time.Minute)
	if p.Rank == 7 {
		forLate = time.Second
	}
	t := &prof.Timing{Wall: time.Hour, Threads: 1, Objects: []prof.Object{
		{Path: "/nonexistent/stencil", ID: "build:" + strings.Repeat("5e", 20)}, {Path: "/nonexistent/libc.so.6", ID: "build:" + strings.Repeat("c6", 20)}}}
	site := func(function string, calls, bytes uint64, spent time.Duration) {
		t.Sites = append(t.Sites, prof.Site{Function: function, Address: prof.Address{Offset: uint64(0x1200 + 64*len(t.Sites))},
			Calls: calls, Bytes: bytes, Time: spent, Deviation: about(time.Millisecond)})
		t.MPI += spent
	}
	site("MPI_Allreduce", steps, p.Calls[0].Bytes, forLate)
	site("MPI_Barrier", 1, 0, about(time.Millisecond))
	site("MPI_Cart_create", 1, 0, about(time.Millisecond))
	site("MPI_Comm_free", 1, 0, about(time.Microsecond))
	site("MPI_Init", 1, 0, about(time.Microsecond))
	for range 3 {
		site("MPI_Irecv", 2*steps, 0, about(time.Millisecond))
	}
	for range 3 {
		site("MPI_Isend", 2*steps, 2*steps*faceBytes, about(10*time.Millisecond))
	}
	for i := range 3 {
		t.Waits = append(t.Waits, prof.Wait{Site: i, Kind: prof.Coll, Comm: prof.WorldComm, Peer: prof.AllPeers, Time: t.Sites[i].Time})
	}
	halo := prof.Wait{Site: waitall, Peer: prof.UnknownPeer, Time: about(6 * time.Second)}
	for _, f := range p.Flows {
		if f.Kind == prof.P2P {
			halo.Candidates = append(halo.Candidates, prof.Candidate{Peer: f.Peer, Time: halo.Time})
		}
	}
	t.Waits = append(t.Waits, halo)
	site("MPI_Waitall", steps, 0, halo.Time)
	for _, i := range []int{allreduce, waitall - 3, waitall - 2, waitall - 1, waitall} {
		t.Stacks = append(t.Stacks, prof.Stack{Site: i, Time: t.Sites[i].Time,
			Frames: []prof.Address{{Offset: 0x1a40}, {Offset: 0x1c88}, {Object: 1, Offset: 0x2724a}, {Object: 1, Offset: 0x27305}, {Offset: 0x10f1}}})
	}
	t.Arrivals = []prof.Arrivals{{Site: allreduce, Comm: prof.WorldComm}}
	for number := uint64(1); number <= steps; number += sampleGap(number, p.Run.Size) {
		t.Arrivals[0].Instances = append(t.Arrivals[0].Instances,
			prof.Instance{Number: number, Begin: (time.Duration(number)*time.Hour - forLate) / steps, Time: forLate / steps})
	}
	return t
}

// sampleGap is the mean of those that the shim leaves between the collectives that it keeps.
func sampleGap(number uint64, size int) uint64 {
	switch {
	case number < 16:
		return 1
	case size > 1024:
		return 1 + number/2
	}
	return 1 + number/16
}

// write puts the run's files in dir.
func (r run) write(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var writers errgroup.Group
	writers.SetLimit(runtime.GOMAXPROCS(0))
	const batch = 256
	for first := 0; first < r.ranks(); first += batch {
		writers.Go(func() error {
			for rank := first; rank < min(first+batch, r.ranks()); rank++ {
				if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("phase_1.%d.prof", rank)), r.text(rank), 0o666); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return writers.Wait()
}

func (r run) text(rank int) []byte {
	text := prof.Marshal(r.profile(rank))
	if r.asOpenMPI {
		return text[bytes.Index(text, []byte("# POINT")):bytes.Index(text, []byte("#:comm"))]
	}
	return text
}
