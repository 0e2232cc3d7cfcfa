package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"time"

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

// timing has all ranks wait for rank 7 in the allreduce, and a little for their neighbours.
func timing(p *prof.Profile) *prof.Timing {
	const samples, forNeighbour = 16, time.Second
	forLate := 20 * time.Minute
	if p.Rank == 7 {
		forLate = time.Second
	}
	t := &prof.Timing{Wall: time.Hour, MPI: forLate + 6*forNeighbour, Threads: 1, Objects: []prof.Object{{Path: "stencil"}},
		Sites: []prof.Site{
			{Function: "MPI_Allreduce", Address: prof.Address{Offset: 1}, Calls: steps, Bytes: p.Calls[0].Bytes, Time: forLate},
			{Function: "MPI_Isend", Address: prof.Address{Offset: 2}, Calls: 6 * steps, Bytes: p.Calls[1].Bytes},
			{Function: "MPI_Waitall", Address: prof.Address{Offset: 3}, Calls: steps, Time: 6 * forNeighbour},
		},
		Waits:    []prof.Wait{{Kind: prof.Coll, Comm: prof.WorldComm, Peer: prof.AllPeers, Time: forLate}},
		Arrivals: []prof.Arrivals{{Comm: prof.WorldComm}},
	}
	for _, f := range p.Flows {
		if f.Kind == prof.P2P {
			t.Waits = append(t.Waits, prof.Wait{Site: 2, Comm: prof.NoComm, Peer: f.Peer, Time: forNeighbour})
		}
	}
	for i := range samples {
		t.Arrivals[0].Instances = append(t.Arrivals[0].Instances,
			prof.Instance{Number: uint64(i + 1), Begin: (time.Duration(i+1)*time.Hour - forLate) / steps, Time: forLate / steps})
	}
	return t
}

// write puts the run's files in dir.
func (r run) write(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for rank := range r.ranks() {
		text := prof.Marshal(r.profile(rank))
		if r.asOpenMPI {
			text = text[bytes.Index(text, []byte("# POINT")):bytes.Index(text, []byte("#:comm"))]
		}
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("phase_1.%d.prof", rank)), text, 0o666); err != nil {
			return err
		}
	}
	return nil
}
