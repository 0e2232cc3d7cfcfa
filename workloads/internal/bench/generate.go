package bench

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"gomon/monitor/prof"
)

// In each of its steps, a generated program sends a message to each neighbour and does an allreduce on the world.
const (
	Steps       = 1000
	ReduceBytes = 8
)

// Profile returns the traffic of one rank of such a program. Its calls are the allreduce and then the send.
func Profile(rank int, run prof.Run, phase prof.Phase, neighbours []int, messageBytes uint64) *prof.Profile {
	reduced, sends := prof.Volume{Bytes: Steps * ReduceBytes * uint64(run.Size-1), Msgs: Steps}, Steps*uint64(len(neighbours))
	p := &prof.Profile{
		Version: prof.FormatVersion, Rank: rank, Run: run, Phase: phase, Observed: prof.KindsOf(prof.P2P, prof.RMA, prof.Coll),
		Comms: []prof.Comm{{ID: prof.WorldComm, Name: "MPI_COMM_WORLD", Members: prof.Group{{Count: run.Size, Step: 1}},
			Classes: [prof.NumClasses]prof.Volume{prof.AllToAll: reduced}}},
		Flows: []prof.Flow{Flow(prof.Coll, prof.WorldComm, prof.AllPeers, ReduceBytes)},
		Calls: []prof.Call{{Function: "MPI_Allreduce", Calls: Steps, Bytes: reduced.Bytes},
			{Function: "MPI_Isend", Calls: sends, Bytes: sends * messageBytes}},
	}
	for _, peer := range neighbours {
		p.Flows = append(p.Flows, Flow(prof.P2P, prof.WorldComm, peer, messageBytes))
	}
	return p
}

// Flow is one message in each step.
func Flow(kind prof.Kind, comm prof.CommID, peer int, bytes uint64) prof.Flow {
	return prof.Flow{Kind: kind, Comm: comm, Peer: peer, Volume: prof.Volume{Bytes: Steps * bytes, Msgs: Steps},
		Sizes: prof.Histogram{{Bucket: prof.Bucket(bytes), Msgs: Steps}}}
}

// Allreduce is that of one step, counted from 1, on a rank that waits so long in all of them.
func Allreduce(step uint64, wall, waits time.Duration) prof.Instance {
	return prof.Instance{Number: step, Begin: (time.Duration(step)*wall - waits) / Steps, Time: waits / Steps}
}

// WriteFiles writes so many files, on all cores.
func WriteFiles(ctx context.Context, count int, mode os.FileMode, file func(i int) (path string, data []byte)) error {
	writers, ctx := errgroup.WithContext(ctx)
	cores := runtime.GOMAXPROCS(0)
	for first := range cores {
		writers.Go(func() error {
			for i := first; i < count; i += cores {
				path, data := file(i)
				if err := cmp.Or(ctx.Err(), os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, mode)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return writers.Wait()
}
