package cli

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"gomon/internal/must"
	"gomon/monitor/prof"
)

const pairComm prof.CommID = 0xabc

func flow(kind prof.Kind, dir prof.Direction, comm prof.CommID, peer int, size, msgs uint64) prof.Flow {
	return prof.Flow{Kind: kind, Dir: dir, Comm: comm, Peer: peer,
		Volume: prof.Volume{Bytes: size * msgs, Msgs: msgs}, Sizes: prof.Histogram{{Bucket: prof.Bucket(size), Msgs: msgs}}}
}

// profile is one rank of a job. Phase 1 is a ring. In phase 2 rank 0 gathers from
// all, and rank 1 gets from rank 2. The whole run has one more send, from 0 to 2.
func profile(rank, size, index int) *prof.Profile {
	start := time.Date(2026, 1, 5, 9, 30, 0, 0, time.UTC)
	p := &prof.Profile{
		Rank: rank, Observed: prof.KindsOf(prof.P2P, prof.RMA, prof.Coll),
		Run:   prof.Run{Size: size, Job: "j1", Host: "node7", PID: 100 + rank, Start: start, Command: "./ring", Library: "MPICH 4.0.2"},
		Phase: prof.Phase{Index: index, Prefix: fmt.Sprint("prof/phase_", index), Begin: start, End: start.Add(1500 * time.Millisecond)},
		Comms: []prof.Comm{{ID: prof.WorldComm, Name: "MPI_COMM_WORLD", Members: prof.Group{{First: 0, Count: size, Step: 1}}}},
	}
	if index != 2 {
		p.Flows = append(p.Flows, flow(prof.P2P, prof.Out, prof.WorldComm, (rank+1)%size, 4, uint64(10+rank)))
	}
	if index != 1 && rank == 0 {
		p.Comms[0].Classes[prof.AllToOne] = prof.Volume{Bytes: 8 * uint64(size-1), Msgs: 1}
		p.Flows = append(p.Flows, flow(prof.Coll, prof.In, prof.WorldComm, prof.AllPeers, 8, 1))
	}
	if index != 1 && rank == 1 {
		p.Comms = append(p.Comms, prof.Comm{ID: pairComm, Name: "pair", Members: prof.GroupOf(1, 2)})
		p.Flows = append(p.Flows, flow(prof.RMA, prof.Out, pairComm, 2, 0, 1), flow(prof.RMA, prof.In, pairComm, 2, 2049, 1))
	}
	if index == 0 {
		p.Phase.Prefix = "prof/output"
		if rank == 0 {
			p.Flows = append(p.Flows, flow(prof.P2P, prof.Out, prof.WorldComm, 2, 1, 1))
		}
	}
	return p
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	must.Succeed(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must.Succeed(t, os.WriteFile(path, []byte(text), 0o666))
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must.Succeed(t, err)
	return string(text)
}

// enterJob moves to a new folder with the files of the job, as changed by edits.
func enterJob(t *testing.T, size int, edits ...func(*prof.Profile)) {
	t.Helper()
	t.Chdir(t.TempDir())
	writeJob(t, size, edits...)
}

func writeJob(t *testing.T, size int, edits ...func(*prof.Profile)) {
	t.Helper()
	for i := range 3 * size {
		p := profile(i/3, size, i%3)
		path := fmt.Sprintf("%s.%d.prof", p.Phase.Prefix, p.Rank)
		for _, edit := range edits {
			edit(p)
		}
		p.Normalize()
		writeFile(t, path, string(prof.Marshal(p)))
	}
}

// monagg runs a command line, checks its status and that standard error has each
// of the remarks (or is empty, if there are none), and returns standard output.
func monagg(t *testing.T, line string, status int, remarks ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	app := App{Version: "1.2.3", Stdin: strings.NewReader(string(prof.Marshal(profile(0, 1, 1)))), Stdout: &stdout, Stderr: &stderr}
	if got := app.Run(strings.Fields(line)); got != status || len(remarks) == 0 && stderr.Len() > 0 {
		t.Errorf("monagg %s: status %d, want %d; stderr:\n%s", line, got, status, &stderr)
	}
	contains(t, stderr.String(), remarks...)
	if strings.ContainsAny(stderr.String(), "\x1b\r\u202e") {
		t.Errorf("monagg %s: control characters in %q", line, &stderr)
	}
	return stdout.String()
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

const (
	csvHeader = "src,dst,bytes,msgs\n"
	ringCSV   = csvHeader + "0,1,40,10\n1,2,44,11\n2,0,48,12\n"
	secondCSV = csvHeader + "1,0,8,1\n1,2,0,1\n2,0,8,1\n2,1,2049,1\n"
	sumCSV    = csvHeader + "0,1,40,10\n1,0,8,1\n1,2,44,12\n2,0,56,13\n2,1,2049,1\n"
	wholeCSV  = csvHeader + "0,1,40,10\n0,2,1,1\n1,0,8,1\n1,2,44,12\n2,0,56,13\n2,1,2049,1\n"
)

func TestSelection(t *testing.T) {
	enterJob(t, 3)
	writeFile(t, "prof/notes.txt", "hello")
	writeFile(t, "joined.prof", readFile(t, "prof/phase_1.0.prof")+readFile(t, "prof/phase_1.1.prof"))
	for args, want := range map[string][]string{
		"prof":                               {wholeCSV, "using the whole run (prof/output)"},
		"prof/phase":                         {sumCSV, "using the sum of phases 1,2"},
		"prof/phase_1":                       {ringCSV},
		"prof/phase_1 ./prof/phase_1.0.prof": {ringCSV},
		"prof/phase_1 joined.prof":           {ringCSV, "is counted once"},
		"prof/phase_1 prof/notes.txt":        {ringCSV, "skipped", "notes.txt"},
		"--phase 2 prof":                     {secondCSV},
		"--phase phase_1 prof":               {ringCSV},
		"--phase all --kind coll prof":       {csvHeader + "1,0,8,1\n2,0,8,1\n"},
		"--comm pair prof/output":            {csvHeader + "1,2,0,1\n2,1,2049,1\n"},
		"--comm world --phase 2 prof":        {csvHeader + "1,0,8,1\n2,0,8,1\n"},
		"-":                                  {csvHeader + "0,0,40,10\n"},
	} {
		t.Run(args, func(t *testing.T) { equal(t, monagg(t, "matrix --format csv "+args, 0, want[1:]...), want[0]) })
	}
}

func TestRefusals(t *testing.T) {
	enterJob(t, 3)
	whole := readFile(t, "prof/output.1.prof")
	writeFile(t, "cut/output.1.prof", strings.Split(whole, "#:end")[0])
	writeFile(t, "cut/output.2.prof", "")
	writeFile(t, "edited.prof", strings.Replace(whole, "pair", "two", 2))
	writeFile(t, "ten/phase_10.0.prof", whole)
	writeFile(t, "huge.prof", "E 0 1 18446744073709551615 bytes 1 msgs sent\nS 0 1 1 bytes 1 msgs sent\n")
	for args, remarks := range map[string][]string{
		"":                            {"name the profiles", "monagg --help"},
		"nowhere":                     {"nowhere: no such file, folder or prefix"},
		"ten/phase_1":                 {"no such file"},
		"cut":                         {"cut/output.1.prof:22: the profile of rank 1 is truncated", "cut/output.2.prof: holds no profile"},
		"prof edited.prof":            {"prof/output.1.prof and edited.prof both hold rank 1"},
		"huge.prof":                   {"huge.prof", "2^64"},
		"--view wire prof":            {"was not observed", "--view app"},
		"matrix --kind internal prof": {"unknown, not zero"},
		"--view wire --kind coll x":   {"--view wire has no coll"},
		"matrix --kind p2p,x prof":    {"choose from p2p, rma, coll, internal"},
		"matrix --format xls prof":    {"choose from table, csv"},
		"matrix --phase 7 prof":       {`no phase "7"`, "phase 2 (prof/phase_2)"},
		"matrix --comm x prof":        {`no communicator "x"`, "pair"},
		"matrix --run 2 prof":         {"from 1 to 1"},
		"--format csv prof":           {"-o DIR"},
	} {
		t.Run(args, func(t *testing.T) { equal(t, monagg(t, args, 2, remarks...), "") })
	}
}

func TestFormats(t *testing.T) {
	enterJob(t, 3)
	matrix := func(args string) string { return monagg(t, "matrix prof/output "+args, 0) }
	equal(t, matrix("--format mat"), "0 40 1\n8 0 44\n56 2049 0\n")
	equal(t, matrix("--format mat --metric msgs"), "0 10 1\n1 0 12\n13 1 0\n")
	equal(t, matrix("--format mat --metric avg --kind p2p"), "0 4 1\n0 0 4\n4 0 0\n")
	equal(t, matrix("--format mtx --kind rma"),
		"%%MatrixMarket matrix coordinate integer general\n% bytes of rma from rank row-1 to rank column-1\n3 3 1\n3 2 2049\n")
	contains(t, matrix(""), " 2  56  2,049   .\n")

	npy := fmt.Appendf(nil, "\x93NUMPY\x01\x00\x76\x00%-117s\n", "{'descr': '<u8', 'fortran_order': False, 'shape': (3, 3), }")
	npy, err := binary.Append(npy, binary.LittleEndian, []uint64{0, 40, 1, 8, 0, 44, 56, 2049, 0})
	must.Succeed(t, err)
	equal(t, matrix("--format npy"), string(npy))

	text := matrix("--format json --comm pair")
	equal(t, strings.ReplaceAll(text, "\n", ""), `{"ranks":3,"whole_run":true,"phases":[],"kinds":["p2p","rma","coll"],`+
		`"comms":["0000000000000abc"],"flags":[],"missing_ranks":[],"foreign":{"bytes":0,"msgs":0},`+
		`"pairs":[{"src":1,"dst":2,"bytes":0,"msgs":1},{"src":2,"dst":1,"bytes":2049,"msgs":1}]}`)
	must.Succeed(t, json.Unmarshal([]byte(monagg(t, "matrix --format json --kind rma prof/phase_1", 0)), new(any)))
}

func TestSummary(t *testing.T) {
	golden := readFile(t, "testdata/summary.txt")
	enterJob(t, 3)
	equal(t, monagg(t, "--details -o out prof", 0, "out/*.csv"), golden)
	equal(t, readFile(t, "out/phase_1.csv")+readFile(t, "out/phase_2.csv")+readFile(t, "out/whole.csv"), ringCSV+secondCSV+wholeCSV)

	enterJob(t, 40)
	contains(t, monagg(t, "--top 2 --phase 1 prof", 0), "Heaviest 2 of 40 pairs", "39   0  196 B        49", "38  39  192 B        48")
}

func TestLargeRun(t *testing.T) {
	t.Chdir(t.TempDir())
	var text []byte
	for rank := range 300 {
		p := profile(rank, 1<<20, 1)
		p.Phase.Flags = prof.Compact
		p.Flows = append(p.Flows, flow(prof.Coll, prof.Out, prof.WorldComm, prof.AllPeers, 1, 1))
		text = append(text, prof.Marshal(p)...)
	}
	writeFile(t, "big.prof", string(text))
	contains(t, monagg(t, "big.prof", 0, "ranks 300-1048575"), "Heaviest 5 of 300 pairs by bytes (p2p + rma)", "314,572,500", "not ranked")
	monagg(t, "matrix --format npy --kind p2p big.prof", 2, "limited to 16384 ranks")
	monagg(t, "matrix --format csv big.prof", 2, "--kind p2p,rma")
}

func TestLeftoversAreNotMerged(t *testing.T) {
	enterJob(t, 5)
	writeJob(t, 3, func(p *prof.Profile) { p.Run.Job, p.Run.Start = "j2", p.Run.Start.Add(time.Second) })
	equal(t, monagg(t, "matrix --format csv prof/phase_1", 0, "2 runs", "prof/phase_1.3.prof, prof/phase_1.4.prof", "using run 2"), ringCSV)
	equal(t, monagg(t, "matrix --format csv --run j1 prof/phase_1", 0, "no profile of ranks 0-2"), csvHeader+"3,4,52,13\n4,0,56,14\n")
	contains(t, monagg(t, "prof", 0, "2 runs"), "Run 2    3 ranks", "all 2 runs")
	contains(t, monagg(t, "--details prof", 0, "2 runs"), "Run 1    5 ranks", "Run 2    3 ranks", "[incomplete]", " 0     ?  ?  ?  ?     ?\n")
}

func TestCaveatsAndWireView(t *testing.T) {
	enterJob(t, 3, func(p *prof.Profile) {
		p.Observed |= prof.KindsOf(prof.Internal)
		if p.Rank == 2 {
			p.Phase.Flags = prof.CutShort | prof.Paused | prof.Lossy
			p.Flows = append(p.Flows, flow(prof.Internal, prof.Out, prof.NoComm, 1, 100, 1), flow(prof.P2P, prof.Out, prof.WorldComm, prof.Foreign, 7, 1))
		}
	})
	contains(t, monagg(t, "prof", 0, "is cut-short: rank 2", "lower bounds", "leaves out 7 bytes"),
		"[cut-short, paused, lossy]", "p2p with other worlds")
	equal(t, monagg(t, "matrix --format csv --view wire --phase 2 prof", 0, "paused"), csvHeader+"1,2,0,1\n2,1,2149,2\n")
	monagg(t, "matrix --view wire --comm world prof", 2, "no communicator")
	monagg(t, "matrix --kind coll,internal prof", 0, "twice")
}

func TestProfileTextStaysText(t *testing.T) {
	const hostile = "../../x\x1b[2J\r\u202e\x9b"
	enterJob(t, 3, func(p *prof.Profile) {
		p.Run = prof.Run{Size: 3, Job: hostile, Host: hostile, Command: hostile, Library: hostile}
		p.Phase.Name, p.Phase.Prefix, p.Phase.Flags, p.Comms[0].Name = hostile, hostile, prof.Lossy, hostile
	})
	text := monagg(t, "-o a/b/out prof", 0, `x\x1b[2J\r\u202e\x9b`)
	if strings.ContainsAny(text, "\x1b\r\u202e") || !utf8.ValidString(text) {
		t.Errorf("control characters in %q", text)
	}
	files, err := filepath.Glob("a/*/*/*")
	must.Succeed(t, err)
	equal(t, strings.Join(files, " "), "a/b/out/phase_1.csv a/b/out/phase_2.csv a/b/out/whole.csv")
	for _, line := range []string{"hosts --format json prof", "diff --format json prof prof"} {
		contains(t, quietly(t, line), `x\u001b[2J\r\u202e`)
	}
}

func TestOpenMPIFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	const gather = "C 0 0 5 bytes 1 msgs sent\nC 0 1 5 bytes 1 msgs sent\n"
	writeFile(t, "two/p_10.0.prof", "R 0 1 9 bytes 1 msgs sent\n")
	writeFile(t, "two/p_0.0.prof", gather)
	writeFile(t, "two/p_0.1.prof", "I 1 0 5 bytes 1 msgs sent\n")
	equal(t, monagg(t, "matrix --format csv two", 0, "sum of phases 0,10", "do not tell direction", "no profile of rank 1"),
		csvHeader+"0,1,5,1\n1,0,9,1\n")
	equal(t, monagg(t, "matrix --format csv --view wire --phase 0 two", 0, "note"), csvHeader+"1,0,5,1\n")
	monagg(t, "matrix --comm world two", 2, "do not tell the pairs")

	writeFile(t, "one/p.0.prof", gather)
	writeFile(t, "one/p.1.prof", "E 1 0 5 bytes 1 msgs sent\n")
	equal(t, monagg(t, "matrix --format csv one", 0, "pml_monitoring_enable 1"), csvHeader+"1,0,5,1\n")
	monagg(t, "matrix --kind internal one", 2, "pml_monitoring_enable 2")
}

func TestHelpAndVersion(t *testing.T) {
	equal(t, monagg(t, "--version", 0), "monagg 1.2.3\n")
	contains(t, monagg(t, "--help", 0), "Examples:", "--output DIR", "  matrix ")
	contains(t, monagg(t, "help matrix", 0), "Usage: monagg matrix", "--format FORMAT")
}

func TestWireViewSaysWhyNot(t *testing.T) {
	enterJob(t, 3)
	monagg(t, "--view wire prof", 2, "only on Open MPI 4.1 and 5.0", "this run used MPICH 4.0.2")
	enterJob(t, 3, func(p *prof.Profile) {
		if p.Run.Library = "Open MPI v5.0.1, package: x"; p.Rank != 1 {
			p.Observed |= prof.KindsOf(prof.Internal)
		}
	})
	monagg(t, "matrix --view wire prof", 2, "(prof/output) on rank 1,", "on Open MPI v5.0.1 unless GOMON_PML=0")
}

func TestFoldedFilesKeepTheViewsApart(t *testing.T) {
	enterJob(t, 3, func(p *prof.Profile) {
		p.Phase.Flags, p.Observed = prof.Folded, p.Observed|prof.KindsOf(prof.Internal)
		p.Flows = append(p.Flows, flow(prof.Internal, prof.Out, prof.NoComm, 1, 100, 1))
	})
	contains(t, readFile(t, "prof/phase_1.0.prof"), "E\t0\t1\t140 bytes")
	equal(t, monagg(t, "matrix --format csv prof/phase_1", 0), ringCSV)
	equal(t, monagg(t, "matrix --format csv --view wire prof/phase_1", 0), csvHeader+"0,1,140,11\n1,1,100,1\n1,2,44,11\n2,0,48,12\n2,1,100,1\n")
}

func TestProfilesAmidTheJobsOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	noise := []string{"E 0.5\n", "C 12 atoms\n", "I 1 2 3\n", "A2A 3\n", "D procs: many\n", "#: step\n", "# OSC\n", "\n",
		"working... ", "####", "R 2 ", "# ", "D ", "[1,0]<stdout>:", "0: "} // these end in no newline
	for seed := range uint64(50) {
		r := rand.New(rand.NewPCG(seed, 4))
		var queues [][]string
		for rank := range 3 {
			queues = append(queues, slices.Collect(strings.Lines(joined(
				[]*prof.Profile{profile(rank, 3, 1), profile(rank, 3, 2), profile(rank, 3, 0)}, gomonText))))
		}
		log := strings.Join(noise[:8], "")
		for len(queues) > 0 {
			if r.IntN(3) == 0 {
				log += noise[r.IntN(len(noise))]
			}
			i := r.IntN(len(queues))
			log, queues[i] = log+queues[i][0], queues[i][1:]
			queues = slices.DeleteFunc(queues, func(lines []string) bool { return len(lines) == 0 })
		}
		writeFile(t, "job.out", log)
		equal(t, monagg(t, "matrix --format csv --phase 2 job.out", 0), secondCSV)
		var out strings.Builder
		(&App{Stdin: strings.NewReader(log), Stdout: &out, Stderr: &out}).Run(strings.Fields("matrix --format csv --phase all -"))
		equal(t, out.String(), wholeCSV)
	}
}

func TestManyPhases(t *testing.T) {
	enterJob(t, 3)
	for i := range 200 * 2 { // without rank 2
		p := profile(i%2, 3, 3+i/2)
		p.Calls = []prof.Call{{Function: "MPI_Send", Calls: 2, Bytes: 8}, {Function: "MPI_Get", Calls: 1, Bytes: 9}}
		p.Normalize()
		writeFile(t, fmt.Sprintf("%s.%d.prof", p.Phase.Prefix, p.Rank), gomonText(p))
	}
	text := monagg(t, "-o out prof", 0, "the sum of phases 1-202 is incomplete: no profile of rank 2")
	contains(t, text, "longest 5 of 202 phases", "== Whole run", "--details")
	contains(t, quietly(t, "--top 10 prof"), "each of 202 phases", " 202    phase_202 [incomplete]  1.50 s   84 B  2.00 KiB  16 B")
	equal(t, fmt.Sprint(strings.Count(text, "from row to column"), len(take(t, "out/*"))), "1 203")
	equal(t, fmt.Sprint(strings.Count(quietly(t, "--details prof"), "from row to column")), "203")
	equal(t, monagg(t, "matrix --format csv --phase 1-2 prof", 0), sumCSV)
	contains(t, quietly(t, "--details --phase 3-12 prof"), "Sum of phases 3-12", " MPI_Get   180 B     20\n MPI_Send  160 B     40\n")
	monagg(t, "--phase 200-203 prof", 2, "it has phases 1-202")
}

func TestOverviewDoesNotCountCollectivesTwice(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "p_1.0.prof", "E 0 1 50 bytes 1 msgs sent\nC 0 1 50 bytes 1 msgs sent\n")
	writeFile(t, "p_2.0.prof", "E 0 1 50 bytes 1 msgs sent\n")
	overview, _, _ := strings.Cut(quietly(t, "p"), "== Phase 1")
	equal(t, fmt.Sprint(strings.Count(overview, strings.Repeat("▇", 20))), "2")
}

func TestCommandAfterItsFlags(t *testing.T) {
	enterJob(t, 3)
	monagg(t, "--format csv matrix prof", 2, "monagg matrix [FLAGS]")
	monagg(t, "--db x history list", 2, "monagg history [FLAGS]")
	must.Succeed(t, os.Rename("prof", "run"))
	contains(t, monagg(t, "--exact run", 0), "3 ranks")
}

func TestHeatMapOfNearlyEqualPairs(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "p.prof", "E 0 1 4000000000000000 bytes 1 msgs sent\nE 1 0 4000000000000001 bytes 1 msgs sent\n")
	contains(t, quietly(t, "--details p.prof"), "0  .██\n1 ██ .\n")
}

func TestOpenMPIPhaseOfAnEarlierRunIsNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(phase int, age time.Duration) {
		path := fmt.Sprintf("p_%d.0.prof", phase)
		writeFile(t, path, "# POINT TO POINT\nE 0 0 5 bytes 1 msgs sent\n# OSC\n# COLLECTIVES\n")
		must.Succeed(t, os.Chtimes(path, time.Time{}, time.Unix(2e9, 0).Add(-age)))
	}
	write(1, time.Hour)
	write(2, 0)
	write(3, time.Second) // as after a copy
	monagg(t, "matrix --phase all p", 0)
	write(4, 3*time.Minute)
	write(5, 2*time.Minute)
	monagg(t, "matrix --phase all p", 0, "may be left from another run: p_4.0.prof, p_5.0.prof")
}
