package process

import (
	"strings"
	"testing"

	"gomon/monitor/prof"
	"gomon/workloads/mpitest"
)

// underTool runs a command with a tool preloaded ahead of gomon or behind it.
func underTool(t *testing.T, mpi *mpitest.MPI, ranks int, place, tool string, command ...string) *mpitest.Result {
	t.Helper()
	preload := map[string]string{"ahead": tool + ":" + mpitest.Shim(t), "behind": mpitest.Shim(t) + ":" + tool}[place]
	return mpitest.Run(t, mpitest.Job{MPI: mpi, Ranks: ranks, Args: append([]string{"env", "LD_PRELOAD=" + preload}, command...)})
}

func TestToolAndGomonSeeEachCallOnce(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		program := []string{mpitest.Compile(t, mpi, "testdata/ring.c")}
		for _, c := range []struct {
			name, kind string
			command    []string
		}{
			{"chains by RTLD_NEXT", "-DBY_NEXT", program},
			{"chains by RTLD_NEXT for a module", "-DBY_NEXT", driven(t, "global:"+sharedObject(t, mpi, "ring.c")+" 1:main")},
			{"defines both names", "-DBOTH_NAMES", program},
			{"sends its own messages", "-DTALKATIVE", program},
		} {
			for _, place := range []string{"ahead", "behind"} {
				t.Run(c.name+" "+place, func(t *testing.T) {
					result := underTool(t, mpi, 2, place, sharedObject(t, mpi, "chained_tool.c", c.kind), c.command...)
					result.Phase(t, "prof/output").ExpectRows(t, "E 0 1 4 1; E 1 0 4 1; C 0 1 0 1; C 1 0 0 1")
					if strings.Count(result.Stdout, "sends seen: 1\n") != 2 {
						t.Errorf("the tool printed %q", result.Stdout)
					}
					expectQuiet(t, result)
				})
			}
		}
	})
}

func TestToolThatReplacesTheWorld(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		program := mpitest.Compile(t, mpi, "testdata/trade.c")
		for _, c := range []struct {
			place, kind string
			withheld    bool
		}{{"ahead", "-DBY_NAME", false}, {"behind", "-DBY_NAME", false}, {"ahead", "-DBY_NEXT", false}, {"behind", "-DBY_NEXT", true}} {
			t.Run(c.place+c.kind, func(t *testing.T) {
				result := underTool(t, mpi, 3, c.place, sharedObject(t, mpi, "world_tool.c", c.kind), program)
				phase := result.Phase(t, "prof/output")
				for _, profile := range phase {
					if lossy := profile.Phase.Flags&prof.Lossy != 0; lossy != c.withheld {
						t.Errorf("rank %d: lossy is %t", profile.Rank, lossy)
					}
				}
				if !c.withheld {
					phase.ExpectRows(t, "E 0 0 8 2; E 1 2 8 2; E 2 1 8 2; C 1 2 16 2; C 2 1 16 2")
					expectQuiet(t, result)
					return
				}
				phase.ExpectRows(t, "")
				if !strings.Contains(strings.Join(result.Warnings(), "\n"), "replaces MPI_COMM_WORLD") {
					t.Errorf("warnings %q", result.Warnings())
				}
			})
		}
	})
}
