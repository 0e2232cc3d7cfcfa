package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"gomon/monitor/jobfile"
	"gomon/monitor/packed"
	"gomon/monitor/prof"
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
	steps        = 1000
	neighbours   = 2
	ranksPerHost = 16
	// So many jobs differ. The rest are copies, since writing a job takes far longer than surveying it.
	distinct = 2000
)

func messageBytes(job int) uint64 { return 64 << (job % 13) }

// writeSpool spreads the jobs over a year.
func writeSpool(dir string, jobs int) (all totals, err error) {
	files := make([][]byte, min(jobs, distinct))
	for job := range files {
		profiles := make([]*packed.Profile, ranksOf(job))
		for rank := range profiles {
			profiles[rank] = packed.Of(profile(job, rank))
		}
		files[job] = jobfile.Pack(profiles, nil, packed.NoLimit)
	}
	for n := range jobs {
		job := n % distinct
		day := filepath.Join(dir, startOf(job).Format(time.DateOnly))
		if err := os.MkdirAll(day, 0o777); err != nil {
			return all, err
		}
		if err := os.WriteFile(filepath.Join(day, fmt.Sprint(n, jobfile.Extension)), files[job], 0o600); err != nil {
			return all, err
		}
		all.Jobs++
		all.P2PBytes += uint64(ranksOf(job)) * neighbours * steps * messageBytes(job)
	}
	return all, nil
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
	flow := func(kind prof.Kind, peer int, bytes uint64) prof.Flow {
		return prof.Flow{Kind: kind, Comm: prof.WorldComm, Peer: peer, Volume: prof.Volume{Bytes: steps * bytes, Msgs: steps},
			Sizes: prof.Histogram{{Bucket: prof.Bucket(bytes), Msgs: steps}}}
	}
	reduced, sent := prof.Volume{Bytes: steps * 8 * uint64(size-1), Msgs: steps}, neighbours*steps*messageBytes(job)
	left, right, program := (rank+size-1)%size, (rank+1)%size, fmt.Sprint("/apps/bin/solver", job%50)
	p := &prof.Profile{
		Version: prof.FormatVersion, Rank: rank, Observed: prof.KindsOf(prof.P2P, prof.RMA, prof.Coll),
		Run: prof.Run{Size: size, Job: fmt.Sprint(job), Host: fmt.Sprint("node", hostOf(job, rank)), PID: rank + 1, Start: start,
			Command: program, Library: []string{"Open MPI v5.0.8", "MPICH 4.3.1"}[job%2]},
		Phase: prof.Phase{Prefix: "output", Begin: start, End: start.Add(wall), Flags: prof.Compact},
		Comms: []prof.Comm{{ID: prof.WorldComm, Name: "MPI_COMM_WORLD", Members: prof.Group{{Count: size, Step: 1}},
			Classes: [prof.NumClasses]prof.Volume{prof.AllToAll: reduced}}},
		Flows: []prof.Flow{flow(prof.Coll, prof.AllPeers, 8), flow(prof.P2P, left, messageBytes(job)), flow(prof.P2P, right, messageBytes(job))},
		Calls: []prof.Call{{Function: "MPI_Allreduce", Calls: steps, Bytes: reduced.Bytes}, {Function: "MPI_Isend", Calls: neighbours * steps, Bytes: sent}},
		Timing: &prof.Timing{Wall: wall, MPI: waits + time.Minute, Threads: 1, Objects: []prof.Object{{Path: program}},
			Sites: []prof.Site{
				{Function: "MPI_Allreduce", Address: prof.Address{Offset: 1}, Calls: steps, Bytes: reduced.Bytes, Time: waits},
				{Function: "MPI_Irecv", Address: prof.Address{Offset: 2}, Calls: neighbours * steps, Time: time.Second},
				{Function: "MPI_Isend", Address: prof.Address{Offset: 3}, Calls: neighbours * steps, Bytes: sent, Time: time.Second},
				{Function: "MPI_Waitall", Address: prof.Address{Offset: 4}, Calls: steps, Time: 58 * time.Second},
			},
			Waits: []prof.Wait{{Kind: prof.Coll, Comm: prof.WorldComm, Peer: prof.AllPeers, Time: waits},
				{Site: 3, Peer: left, Time: 29 * time.Second}, {Site: 3, Peer: right, Time: 29 * time.Second}},
			Arrivals: []prof.Arrivals{{Comm: prof.WorldComm}},
		},
	}
	for i := range 16 {
		p.Timing.Arrivals[0].Instances = append(p.Timing.Arrivals[0].Instances,
			prof.Instance{Number: uint64(i + 1), Begin: (time.Duration(i+1)*wall - waits) / steps, Time: waits / steps})
	}
	p.Normalize()
	return p
}
