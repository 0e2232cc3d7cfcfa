package spool

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"gomon/monitor/jobfile"
	"gomon/monitor/prof"
	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

func TestMain(m *testing.M) { mpitest.Main(m) }

const (
	firstPhase = "E 0 1 1000 10; E 1 0 2000 10"
	lastPhase  = "E 0 1 7 1; E 1 0 7 1"
	wholeRun   = firstPhase + ";" + lastPhase
)

// site is a spool, and the one job that was run with it.
type site struct {
	*mpitest.Result
	spool, live, program string
}

func run(t *testing.T, mpi *mpitest.MPI, argument string, env ...string) site {
	t.Helper()
	s := site{spool: t.TempDir(), live: t.TempDir(), program: mpitest.Compile(t, mpi, "testdata/job.c")}
	s.Result = mpitest.Run(t, mpitest.Job{MPI: mpi, Ranks: 2, Args: []string{s.program, argument, "--password=secret"}, MayFail: argument == "abort",
		Env: append([]string{"GOMON_SPOOL=" + s.spool, "GOMON_LIVE_DIR=" + s.live}, env...)})
	return s
}

func onOpenMPI(t *testing.T, test func(*testing.T, *mpitest.MPI)) {
	t.Helper()
	mpitest.ForEachOf(t, mpitest.Only(launch.OpenMPI), test)
}

func (s site) expectUnseen(t *testing.T) {
	t.Helper()
	if left, _ := os.ReadDir(s.Dir); len(left) > 0 || s.Stdout+s.Stderr != "" {
		t.Errorf("the job left %v and printed %q", left, s.Stdout+s.Stderr)
	}
}

type record struct {
	jobfile.Header
	path, text string
	phases     map[int]mpitest.Phase
}

// record waits for the job's one file, which comes after the launcher's return if the job was aborted.
func (s site) record(t *testing.T) record {
	t.Helper()
	var files []string
	for limit := time.Now().Add(20 * time.Second); files == nil && time.Now().Before(limit); time.Sleep(20 * time.Millisecond) {
		files, _ = filepath.Glob(s.spool + "/*/2*/*.job")
	}
	var entries []jobfile.Entry
	for e, err := range jobfile.Walk(s.spool) {
		if entries = append(entries, e); err != nil {
			t.Fatal(err)
		}
	}
	name := regexp.MustCompile(fmt.Sprintf(`/%d/\d{4}-\d\d-\d\d/[^/]+\.job$`, os.Geteuid()))
	if len(entries) != 1 || !name.MatchString(entries[0].Path) {
		t.Fatalf("the spool has %v, want one file in a dated folder", entries)
	}
	r := record{path: entries[0].Path, phases: map[int]mpitest.Phase{}}
	var text strings.Builder
	parse := jobfile.EachProfile(r.path, func(p *prof.Profile) { r.phases[p.Phase.Index] = append(r.phases[p.Phase.Index], p) })
	var err error
	if r.Header, err = entries[0].Read(func(m jobfile.Member) error {
		m.Reader = io.TeeReader(m.Reader, &text)
		return parse(m)
	}); err != nil {
		t.Fatal(err)
	}
	for _, phase := range r.phases {
		slices.SortFunc(phase, func(a, b *prof.Profile) int { return cmp.Compare(a.Rank, b.Rank) })
	}
	r.text = text.String()
	return r
}

func TestAJobLeavesOneFileAndNoTrace(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		s := run(t, mpi, "", "GOMON_FORMAT=a wrong value")
		s.expectUnseen(t)
		r := s.record(t)
		r.phases[0].ExpectRows(t, wholeRun)
		r.phases[1].ExpectRows(t, firstPhase)
		r.phases[2].ExpectRows(t, lastPhase)
		if !r.Complete() || r.Size != 2 || r.Executable != s.program || r.Omitted != nil || strings.Contains(r.text, "secret") {
			t.Errorf("the record is %+v", r)
		}
		if left, _ := os.ReadDir(s.live); len(left) > 0 {
			t.Errorf("counter files remain: %v", left)
		}
		if got := s.Monagg(t, "matrix", "--format", "csv", r.path); got.Stdout != "src,dst,bytes,msgs\n0,1,1007,11\n1,0,2007,11\n" {
			t.Errorf("monagg matrix printed %+v", got.Output)
		}
	})
}

func TestAnOutputThatWasAskedForIsWrittenToo(t *testing.T) {
	onOpenMPI(t, func(t *testing.T, mpi *mpitest.MPI) {
		s := run(t, mpi, "", "GOMON_OUTPUT=secret/")
		s.Phase(t, "secret/output").ExpectRows(t, wholeRun)
		s.Phase(t, "secret/phase_1").ExpectRows(t, firstPhase)
		r := s.record(t)
		if r.phases[0].ExpectRows(t, wholeRun); len(r.phases) != 3 || strings.Contains(r.text, "secret") {
			t.Errorf("the record is %s", r.text)
		}

		s = run(t, mpi, "", "OMPI_MCA_pml_monitoring_enable=2", "OMPI_MCA_pml_monitoring_enable_output=1")
		if s.record(t).phases[0].ExpectRows(t, wholeRun); !strings.Contains(s.Stdout, "E\t0\t1\t1007 bytes") {
			t.Errorf("the job printed %q", s.Stdout)
		}

		s = run(t, mpi, "mpit", "GOMON_LIVE_DIR=")
		s.ExpectFiles(t, "mine.0.prof mine.1.prof")
		s.record(t).phases[1].ExpectRows(t, firstPhase)
	})
}

func TestTimedPhasesAddUp(t *testing.T) {
	onOpenMPI(t, func(t *testing.T, mpi *mpitest.MPI) {
		s := run(t, mpi, "nap", "GOMON_INTERVAL=50ms")
		s.expectUnseen(t)
		r, sum := s.record(t), mpitest.Counts{}
		delete(r.phases, 0)
		for _, phase := range r.phases {
			for pair, volume := range phase.Counts("E") {
				sum.Add('E', pair.Rank, pair.Peer, volume.Bytes, volume.Msgs)
			}
		}
		if sum.Expect(t, mpitest.ParseCounts(t, wholeRun)); len(r.phases) < 3 {
			t.Errorf("%d phases, so none was timed", len(r.phases))
		}
	})
}

func TestAnAbortedJobIsMarked(t *testing.T) {
	onOpenMPI(t, func(t *testing.T, mpi *mpitest.MPI) {
		s := run(t, mpi, "abort")
		r := s.record(t)
		if r.phases[0].ExpectRows(t, firstPhase); r.Complete() || r.Ranks != 2 || !r.phases[0][1].CutShort() {
			t.Errorf("the record is %+v", r)
		}
		s.ExpectFiles(t, "")
	})
}

func TestARankWithoutACounterFileIsRecorded(t *testing.T) {
	onOpenMPI(t, func(t *testing.T, mpi *mpitest.MPI) {
		s := run(t, mpi, "", "GOMON_LIVE_DIR=/dev/null/nowhere")
		s.expectUnseen(t)
		r := s.record(t)
		r.phases[0].ExpectRows(t, wholeRun)
		r.phases[1].ExpectRows(t, firstPhase)
	})
}

func TestTheCapLeavesTheHeader(t *testing.T) {
	onOpenMPI(t, func(t *testing.T, mpi *mpitest.MPI) {
		r := run(t, mpi, "nap", "GOMON_SPOOL_MAX_KB=1", "GOMON_INTERVAL=10ms").record(t)
		if info, err := os.Stat(r.path); err != nil || info.Size() > 1024 || !r.Complete() || !slices.Contains(r.Omitted, jobfile.Phases) {
			t.Errorf("the record is %+v, in %v (%v)", r, info, err)
		}
	})
}

func TestJobsThatAreLeftOut(t *testing.T) {
	for _, env := range []string{
		"GOMON_DISABLE=1 GOMON_OUTPUT=mine GOMON_FORMAT=wrong",
		"GOMON_SPOOL_SKIP=python*:job*",
		fmt.Sprint("GOMON_SPOOL_SKIP_USERS=carol,", os.Geteuid()),
		"GOMON_SPOOL_MIN_RANKS=3",
		"GOMON_KEEPER=0",
	} {
		t.Run(env, func(t *testing.T) {
			onOpenMPI(t, func(t *testing.T, mpi *mpitest.MPI) {
				s := run(t, mpi, "", strings.Fields(env)...)
				s.expectUnseen(t)
				spooled, _ := os.ReadDir(s.spool)
				if counters, _ := os.ReadDir(s.live); len(spooled)+len(counters) > 0 {
					t.Errorf("the job left %v and %v", spooled, counters)
				}
			})
		})
	}
}

func TestAMissingSpoolGetsItsRecordLater(t *testing.T) {
	onOpenMPI(t, func(t *testing.T, mpi *mpitest.MPI) {
		spool := filepath.Join(t.TempDir(), "later")
		s := run(t, mpi, "", "GOMON_SPOOL="+spool)
		s.expectUnseen(t)
		if err := os.Mkdir(spool, 0o777); err != nil {
			t.Fatal(err)
		}
		s.Monagg(t, "recover", s.live)
		s.spool = spool
		s.record(t).phases[0].ExpectRows(t, wholeRun)
	})
}

func TestAPolicyTakesTheJobsThatItDoesNotName(t *testing.T) {
	onOpenMPI(t, func(t *testing.T, mpi *mpitest.MPI) {
		s := run(t, mpi, "", "GOMON_SPOOL_SKIP=jo:/usr/bin/*", "GOMON_SPOOL_SKIP_USERS=carol", "GOMON_SPOOL_MIN_RANKS=2", "GOMON_DISABLE=0")
		s.record(t).phases[0].ExpectRows(t, wholeRun)
	})
}
