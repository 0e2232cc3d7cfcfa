package cli

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"gomon/internal/must"
	"gomon/monitor/prof"
)

// claim is one rank of a huge world, with uniform collectives on some groups. It
// died in the first of them.
func claim(rank, size, groups int, dir prof.Direction) *prof.Profile {
	p := profile(rank, size, 1)
	p.Phase.Index, p.Phase.Flags = 0, prof.Compact|prof.CutShort
	p.Timing = &prof.Timing{Wall: time.Minute, MPI: time.Minute / 2, Threads: 1, Open: []int{0},
		Sites: []prof.Site{{Function: "MPI_Allreduce", Calls: 1, Time: 20 * time.Second}, {Function: "MPI_Recv", Calls: 1, Time: 10 * time.Second}},
		Waits: []prof.Wait{{Site: 1, Kind: prof.P2P, Peer: size - 1 - rank, Time: 10 * time.Second}}}
	p.Timing.Objects = []prof.Object{{Path: "./ring"}}
	p.State = &prof.State{Condition: prof.Running, Idle: time.Minute, Threads: []prof.Thread{{Inside: true, For: time.Minute,
		Awaits: []prof.Await{{Kind: prof.Collectively, Comm: prof.WorldComm, Peer: prof.AnyPeer, Tag: 1}}}}}
	for i := range groups {
		id := prof.CommID(2 + i)
		members := prof.Span{First: rank, Count: size - i, Step: 1}
		if rank > 0 {
			members.Step = -1
		}
		p.Comms = append(p.Comms, prof.Comm{ID: id, Members: prof.Group{members}})
		p.Flows = append(p.Flows, flow(prof.Coll, dir, id, prof.AllPeers, 8, 1))
		p.Timing.Waits = append(p.Timing.Waits, prof.Wait{Kind: prof.Coll, Comm: id, Peer: prof.AllPeers, Time: time.Millisecond})
		p.Timing.Arrivals = append(p.Timing.Arrivals, prof.Arrivals{Comm: id, Instances: []prof.Instance{{Number: 1, Time: time.Millisecond}}})
		p.State.Collectives = append(p.State.Collectives, prof.Collective{Comm: id, Count: 1})
	}
	p.Normalize()
	return p
}

// everyUse returns a line for each command, and for each value of its flags that
// choose among names. The file is in the folder "in".
func everyUse(t *testing.T, invocation string, table []command, file string) (lines []string) {
	t.Helper()
	arguments := map[string]string{
		"merge": "in/x", "profile2mat": file, "diff": "in in", "top": "--count 1 --interval 1ms in", "recover": "--keep -o recovered in",
		"place": "--nodes 16384 in", "history add": "--name x in", "history show": "x", "history export": "-o exported x",
		"history list": "", "history trend": "", "history rm": "x",
	}
	for _, c := range table {
		name := strings.TrimSpace(invocation + " " + c.name)
		rest, isSpecial := arguments[name]
		switch {
		case c.operands == historyOperands:
			lines = append(lines, everyUse(t, name, historyCommands, file)...)
			continue
		case c.operands == runOperands || c.operands == shellOperand: // they are given no file
			continue
		case isSpecial:
		case strings.Contains(c.operands.name, "PATH") || strings.Contains(c.operands.name, "DIR"):
			rest = "in"
		default:
			t.Errorf("monagg %s needs arguments in this test", name)
		}
		flags, _ := c.declare(name)
		options := []string{""}
		flags.VisitAll(func(f *pflag.Flag) {
			if f.Name == "details" {
				options = append(options, "--details")
			}
			if value, ok := f.Value.(interface{ Choices() []string }); ok {
				for _, choice := range slices.DeleteFunc(slices.Clone(value.Choices()), func(c string) bool { return c == f.DefValue }) {
					options = append(options, "--"+f.Name+" "+choice)
					if f.Name == "format" && flags.Lookup("metric") != nil {
						options = append(options, "--metric wait --format "+choice)
					}
				}
			}
		})
		for _, option := range options {
			if name == "summary" && strings.Contains(option, "--format") {
				option += " -o out"
			}
			lines = append(lines, fmt.Sprint(name, " ", option, " ", rest))
		}
	}
	return lines
}

// tally counts what is written to it.
type tally int

func (n *tally) Write(text []byte) (int, error) {
	*n += tally(len(text))
	return len(text), nil
}

func TestCostFollowsTheFile(t *testing.T) {
	const huge = prof.MaxRanks
	counters := []byte(readFile(t, "../../monitor/counters/testdata/version2-dead.counters"))
	binary.LittleEndian.PutUint32(counters[24:], huge)
	other := claim(huge-1, huge, 1, prof.In)
	other.Run.Host = "node8"
	small := claim(0, huge, 0, prof.Out)
	small.Comms = append(small.Comms, prof.Comm{ID: pairComm, Members: prof.GroupOf(0, 1, 2)})
	small.Flows = append(small.Flows, flow(prof.Coll, prof.In, pairComm, prof.AllPeers, 8, 1))
	foreign := claim(0, 2, 1, prof.Out)
	foreign.Comms[1].Members = append(foreign.Comms[1].Members, prof.Span{First: prof.Foreign, Count: huge - 2})
	for name, c := range map[string]struct {
		file    string
		content []byte
		megs    uint64
	}{
		"two hosts":       {"x.0.prof", append(prof.Marshal(claim(0, huge, 1, prof.Out)), prof.Marshal(other)...), 50},
		"many groups":     {"x.0.prof", prof.Marshal(claim(0, huge, 50, prof.Out)), 50},
		"a small group":   {"x.0.prof", prof.Marshal(small), 50},
		"foreign members": {"x.0.prof", prof.Marshal(foreign), 50},
		"no D lines":      {"x.0.prof", bytes.Replace(prof.Marshal(claim(0, huge, 0, prof.Out)), []byte(",compact"), nil, 1), 50},
		"Open MPI's":      {"x.0.prof", fmt.Appendf(nil, "# POINT TO POINT\nE\t0\t%d\t8 bytes\t1 msgs sent\n# OSC\n# COLLECTIVES\n", huge-1), 50},
		"a job file":      {"x.job", []byte(jobFile(other)), 50},
		"counters":        {"x.0.counters", counters, 50},
		"within limits":   {"x.0.prof", prof.Marshal(claim(0, 1<<20, 50, prof.In)), 200},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			t.Setenv("GOMON_DB", "history.db")
			t.Setenv("XDG_CACHE_HOME", t.TempDir())
			writeFile(t, "in/"+c.file, string(c.content))
			for _, line := range everyUse(t, "", commands, "in/"+c.file) {
				var before, after runtime.MemStats
				var stdout tally
				var stderr strings.Builder
				runtime.ReadMemStats(&before)
				status := (&App{Stdout: &stdout, Stderr: &stderr}).Run(strings.Fields(line))
				runtime.ReadMemStats(&after)
				if megs := (after.TotalAlloc - before.TotalAlloc + uint64(stdout)) >> 20; megs > c.megs {
					t.Errorf("monagg %s takes %d MB, its output included", line, megs)
				}
				if line == "summary  in" && (status == exitDone) == (name == "no D lines") {
					t.Errorf("the summary ends with %d: %s", status, &stderr)
				}
				must.Succeed(t, os.RemoveAll("out"))
			}
		})
	}
}

func TestClaimsAreRefusedWithTheirLimit(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "x.prof", string(prof.Marshal(claim(0, prof.MaxRanks, 1, prof.Out))))
	for line, remark := range map[string]string{
		"hosts":               "the limit for a list of hosts is 1048576",
		"hang":                "the limit for a verdict on a hang is 262144",
		"place --nodes 2":     "16777215 of 16777216 ranks have no profile",
		"matrix --format csv": "the collectives have 16777216 members in all",
	} {
		monagg(t, line+" x.prof", 2, remark)
	}
	equal(t, monagg(t, "matrix --kind p2p --format csv x.prof", 0, "incomplete"), csvHeader+"0,1,40,10\n")
	contains(t, monagg(t, "--exact x.prof", 0, "incomplete"), "134,217,720")
}
