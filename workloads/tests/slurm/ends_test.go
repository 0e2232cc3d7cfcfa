//go:build slurm

package slurm

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"gomon/workloads/internal/slurmtest"
	"gomon/workloads/mpitest"
)

func TestCountsOutlastScancel(t *testing.T) {
	slurmtest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		s := withRounds(t, mpi)
		job := s.Submit(sixRanks, preload+"$SRUN ./app")
		s.Await("log", "round", 20)
		if keepers := s.KillKeepersWithRanks(); len(keepers) != 3 || len(hostsOf(keepers)) != 3 {
			t.Errorf("the keepers are %v, want one on each node", keepers)
		}
		contains(t, s.Run("monagg top --count 1 prof").Stdout, "6 of 6 ranks on 3 hosts")
		s.Run("scancel " + job)
		expectLateCounts(t, s, job, "CANCELLED")
	})
}

// Slurm's shortest limit is a minute, which it enforces up to half a minute late.
func TestCountsOutlastTheTimeLimit(t *testing.T) {
	slurmtest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		s := withRounds(t, mpi)
		job := s.Submit(sixRanks+" --time 1", preload+"$SRUN ./app")
		s.Await("log", "round", 1)
		if keepers := s.KillKeepersWithRanks(); len(keepers) != 3 {
			t.Errorf("the keepers are %v, want 3", keepers)
		}
		expectLateCounts(t, s, job, "TIMEOUT")
	})
}

// Slurm takes 2 s to stop a step for good, and the keepers know its start to half a second.
func TestSuspensionIsLeftOut(t *testing.T) {
	const length, doubt = 8 * time.Second, 3 * time.Second
	slurmtest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		s := withRounds(t, mpi)
		job := s.Submit(sixRanks, preload+"$SRUN ./app")
		s.Await("log", "round", 2)
		began := time.Now()
		s.Suspend(job, length)
		s.Await("log", "round", strings.Count(s.Read("log"), "round")+2)
		atMost := time.Since(began)
		for _, p := range profilesIn(t, s.Dir+"/prof") {
			if stopped := p.Timing.Stopped; stopped < length-doubt || stopped > atMost {
				t.Errorf("rank %d was stopped for %v, want %v", p.Rank, stopped, length)
			}
		}
		contains(t, s.Run("monagg prof").Stdout, "and stopped for")
	})
}

func hostsOf(processes []slurmtest.Process) map[string]bool {
	hosts := map[string]bool{}
	for _, p := range processes {
		hosts[p.Host] = true
	}
	return hosts
}

// expectLateCounts compares what the job left with the rounds that it logged.
func expectLateCounts(t *testing.T, s *slurmtest.Session, job, state string) {
	t.Helper()
	if got := s.Wait(job); got != state {
		t.Fatalf("the job is %s, want %s:\n%s", got, state, s.Read("log"))
	}
	var rounds []time.Time
	for line := range strings.Lines(s.Read("log")) {
		var second int64
		if _, err := fmt.Sscanf(line, "round %d", &second); err == nil {
			rounds = append(rounds, time.Unix(second, 0))
		}
	}
	phase := profilesIn(t, s.Dir+"/prof")
	expectHosts(t, phase, twoPerNode)
	for _, p := range phase {
		sent := phase.Counts("E")[mpitest.Pair{Letter: 'E', Rank: p.Rank, Peer: (p.Rank + 1) % 6}]
		age := rounds[len(rounds)-1].Sub(p.Phase.End)
		due, _ := slices.BinarySearchFunc(rounds, p.Phase.End.Add(-2*time.Second), time.Time.Compare) // the log has whole seconds
		if n := int(sent.Msgs); !p.CutShort() || age > time.Minute || n < max(due, 1) || n > len(rounds)+2 || sent.Bytes != 100*sent.Msgs {
			t.Errorf("rank %d left %v with the flags %v, %v before the last of %d rounds; by then there were %d", p.Rank, sent, p.Phase.Flags, age, len(rounds), due)
		}
		t.Logf("rank %d: %d of %d rounds", p.Rank, sent.Msgs, len(rounds))
	}

	// A keeper that was quick has written its ranks' last counts, which have no age.
	summary := s.Run("monagg prof 2>&1; ls prof")
	if final := strings.Count(summary.Stdout, ".prof\n"); final < 6 && !regexp.MustCompile(`last published, up to \w+ ago`).MatchString(summary.Stdout) {
		t.Errorf("no age in:\n%s", summary.Stdout)
	}
}
