package main

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"gomon/internal/packed"
	"gomon/monitor/jobfile"
	"gomon/monitor/prof"
	"gomon/workloads/internal/bench"
)

const mix = "of each 1,000, 749 have 4 ranks, 200 have 16, 50 have 64 and one has 1,024; 10.4 ranks on average"

func ranksOf(job int) int {
	switch {
	case job%1000 == 1:
		return 1024
	case job%20 == 0:
		return 64
	case job%5 == 2:
		return 16
	}
	return 4
}

const (
	neighbours   = 2
	ranksPerHost = 16
	// So many jobs differ. The rest are copies, since writing a job takes far longer than surveying it.
	distinct = 2000
)

func messageBytes(job int) uint64 { return 64 << (job % 13) }

// writeSpool spreads the jobs over a year.
func writeSpool(ctx context.Context, dir string, jobs int) (all totals, err error) {
	files := make([][]byte, min(jobs, distinct))
	for job := range files {
		profiles := make([]*packed.Profile, ranksOf(job))
		for rank := range profiles {
			profiles[rank] = packed.Of(profile(job, rank))
		}
		files[job] = jobfile.Pack(profiles, nil, packed.NoLimit)
	}
	all.Jobs = jobs
	for n := range jobs {
		all.P2PBytes += uint64(ranksOf(n%distinct)) * neighbours * bench.Steps * messageBytes(n%distinct)
	}
	return all, bench.WriteFiles(ctx, jobs, 0o600, func(n int) (string, []byte) {
		job := n % distinct
		return filepath.Join(dir, startOf(job).Format(time.DateOnly), fmt.Sprint(n, jobfile.Extension)), files[job]
	})
}

func startOf(job int) time.Time {
	return time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(job) * (365 * 24 * time.Hour / distinct))
}

func hostOf(job, rank int) int { return (job*7 + rank/ranksPerHost) % 199 }

// profile is a rank of a ring with an allreduce in each step. One job in three has an overworked rank, and one host is slow.
func profile(job, rank int) *prof.Profile {
	size, start, wall := ranksOf(job), startOf(job), time.Duration(1+job%9)*time.Hour
	waits := wall / 50
	late := func(rank int) bool { return job%3 == 0 && rank == 1 || hostOf(job, rank) == 42 }
	for other := range size {
		if late(other) && !late(rank) {
			waits = wall / time.Duration(3+job%7)
		}
	}
	left, right, program := (rank+size-1)%size, (rank+1)%size, fmt.Sprint("/apps/bin/solver", job%50)
	p := bench.Profile(rank,
		prof.Run{Size: size, Job: fmt.Sprint(job), Host: fmt.Sprint("node", hostOf(job, rank)), PID: rank + 1, Start: start,
			Command: program, Library: []string{"Open MPI v5.0.8", "MPICH 4.3.1"}[job%2]},
		prof.Phase{Prefix: "output", Begin: start, End: start.Add(wall), Flags: prof.Compact},
		[]int{left, right}, messageBytes(job))
	p.Timing = &prof.Timing{Wall: wall, MPI: waits + time.Minute, Threads: 1, Objects: []prof.Object{{Path: program}},
		Sites: []prof.Site{
			{Function: "MPI_Allreduce", Address: prof.Address{Offset: 1}, Calls: bench.Steps, Bytes: p.Calls[0].Bytes, Time: waits},
			{Function: "MPI_Irecv", Address: prof.Address{Offset: 2}, Calls: neighbours * bench.Steps, Time: time.Second},
			{Function: "MPI_Isend", Address: prof.Address{Offset: 3}, Calls: neighbours * bench.Steps, Bytes: p.Calls[1].Bytes, Time: time.Second},
			{Function: "MPI_Waitall", Address: prof.Address{Offset: 4}, Calls: bench.Steps, Time: 58 * time.Second},
		},
		Waits: []prof.Wait{{Kind: prof.Coll, Comm: prof.WorldComm, Peer: prof.AllPeers, Time: waits},
			{Site: 3, Peer: left, Time: 29 * time.Second}, {Site: 3, Peer: right, Time: 29 * time.Second}},
		Arrivals: []prof.Arrivals{{Comm: prof.WorldComm}},
	}
	for i := range uint64(16) {
		p.Timing.Arrivals[0].Instances = append(p.Timing.Arrivals[0].Instances, bench.Allreduce(i+1, wall, waits))
	}
	p.Normalize()
	return p
}
