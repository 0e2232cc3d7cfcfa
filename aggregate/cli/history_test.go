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
	"syscall"
	"testing"
	"time"

	"gomon/internal/must"
	"gomon/monitor/prof"
)

// enterHistory moves to a new folder, with a history that does not exist yet.
func enterHistory(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("GOMON_DB", "store/history.db")
}

// outcome returns all that a command line gives.
func outcome(args ...string) (stdout, rest string) {
	var out, remarks strings.Builder
	app := App{Stdout: &out, Stderr: &remarks}
	status := app.Run(args)
	return out.String(), fmt.Sprint(status, "\n", &remarks)
}

// sameAsFiles stores the paths, removes them, and compares @name and its export.
func sameAsFiles(t *testing.T, paths ...string) {
	t.Helper()
	lines := [][]string{{"--exact", "--details"}, {"matrix", "--format=json"}, {"matrix", "--format=json", "--kind=coll,internal"}, {"--run=1"}}
	var outputs, remarks []string
	for _, line := range lines {
		out, rest := outcome(slices.Concat(line, paths)...)
		outputs, remarks = append(outputs, out), append(remarks, rest)
	}
	contains(t, outputs[0], "ranks")
	out, rest := outcome(append([]string{"history", "add", "--name=x"}, paths...)...)
	equal(t, out+rest[:1], "@x\n0")
	for _, path := range paths {
		must.Succeed(t, os.Rename(path, path+".gone"))
	}
	for i, line := range lines {
		out, rest := outcome(append(line, "@x")...)
		equal(t, out+rest, outputs[i]+remarks[i])
	}
	if len(paths) == 1 { // an export has one folder
		monagg(t, "history export x -o "+paths[0], 0)
		for i, line := range lines {
			out, _ := outcome(append(line, paths[0])...)
			equal(t, out, outputs[i])
		}
	}
}

func TestStoredRunsReadLikeTheirFiles(t *testing.T) {
	for seed := range uint64(12) {
		for _, text := range []func(*prof.Profile) string{gomonText, ompiText} {
			enterHistory(t)
			r := rand.New(rand.NewPCG(seed, 7))
			size := 2 + r.IntN(6)
			for index := 1; index <= 2; index++ {
				job := randomJob(r, size, index)
				if seed%2 == 0 {
					writeFile(t, fmt.Sprintf("prof/phase_%d.prof", index), joined(job, text))
					continue
				}
				for _, p := range job[index-1:] {
					writeFile(t, fmt.Sprintf("prof/phase_%d.%d.prof", index, p.Rank), text(p))
				}
			}
			sameAsFiles(t, "prof")
		}
	}
}

func TestStoredOpenMPIRunsKeepTheirOrderAndRows(t *testing.T) {
	const rows = "# POINT TO POINT\nE\t0\t1\t%d bytes\t1 msgs sent\n# OSC\n# COLLECTIVES\nC\t0\t0\t8 bytes\t1 msgs sent\n"
	for _, paths := range [][]string{{"a/new.0.prof", "a/old.0.prof"}, {"a/out.0.prof", "b/out.0.prof"}} {
		enterHistory(t)
		for age, path := range paths {
			writeFile(t, path, fmt.Sprintf(rows, 5+age))
			must.Succeed(t, os.Chtimes(path, time.Time{}, time.Unix(int64(2e9-age), 0)))
		}
		sameAsFiles(t, slices.Compact([]string{filepath.Dir(paths[0]), filepath.Dir(paths[1])})...)
		equal(t, monagg(t, "history export @x", 0), "Wrote 2 files to x\n")
		equal(t, readFile(t, "x/"+map[bool]string{true: "new.0.prof", false: "2-out.0.prof"}[paths[0] == "a/new.0.prof"]), fmt.Sprintf(rows, 5))
		equal(t, monagg(t, "matrix --format csv x", 0, "2 runs"), "src,dst,bytes,msgs\n0,1,5,1\n")
		monagg(t, "history add --name old --run 1 @x", 0, "incomplete")
		equal(t, monagg(t, "matrix --format csv @old", 0, "incomplete"), "src,dst,bytes,msgs\n0,1,6,1\n")
	}
}

// storedCounters is the counter file of a rank of two that has sent 3 messages of 4 bytes.
func storedCounters(t *testing.T, rank uint32) string {
	t.Helper()
	block := func(size int, fields ...any) (b []byte) {
		for _, field := range fields {
			var err error
			b, err = binary.Append(b, binary.LittleEndian, field)
			must.Succeed(t, err)
		}
		return append(b, make([]byte, size-len(b))...)
	}
	return string(slices.Concat(
		block(64, []byte("GOMONCTR"), []uint32{1, uint32(prof.CutShort), 7, rank, 2, 100 + rank}, []uint64{1.7e18, 512}),
		block(64, []uint32{2, 64}, []byte("j\x00node7\x00./ring\x00MPICH\x001.0\x00prof/output")),
		block(64, []uint32{3, 64}, []byte("MPI_Send")),
		block(64, []uint32{4, 64, 1, 0, 2, 1}),
		block(192, []uint32{5, 192}, uint64(1), []uint32{1, 0}, []byte("MPI_COMM_WORLD")),
		block(64, []uint32{6, 64}, []uint64{0, 0, 0, 3, 12}, []uint32{1, 1 - rank, 0}, []uint16{1, 3})))
}

func TestStoredCounterFiles(t *testing.T) {
	for _, label := range []string{"cut-short", "running"} {
		enterHistory(t)
		writeFile(t, "prof/output.0.100-1.counters", storedCounters(t, 0))
		writeFile(t, "prof/output.1.101-1.counters", storedCounters(t, 1))
		if label == "cut-short" {
			sameAsFiles(t, "prof")
		} else { // the clock moves a live rank's end, so the summaries would differ
			file, err := os.Open("prof/output.0.100-1.counters")
			must.Succeed(t, err)
			must.Succeed(t, syscall.Flock(int(file.Fd()), syscall.LOCK_EX))
			monagg(t, "history add --name x prof", 0, label)
			must.Succeed(t, file.Close())
		}
		equal(t, monagg(t, "matrix --format csv @x", 0, label), "src,dst,bytes,msgs\n0,1,12,3\n1,0,12,3\n")
	}
}

func TestHistoryCommands(t *testing.T) {
	enterHistory(t)
	equal(t, monagg(t, "history list --format json", 0, "no runs are stored"), "[]\n")
	monagg(t, "history trend", 0, "no runs are stored")
	for _, line := range []string{"@a", "matrix @a", "history show a", "history rm a", "history export a"} {
		monagg(t, line, 2, `no stored run is named "a"`)
	}
	monagg(t, "history add nowhere", 2, "no such file")
	if left, _ := filepath.Glob("*"); left != nil {
		t.Errorf("%v were created", left)
	}

	writeJob(t, 4)
	equal(t, monagg(t, "history add --name a --tag n=1,2 --tag k=v prof", 0), "@a\n")
	equal(t, monagg(t, "history add prof/phase_1", 0), "@run-2\n")
	equal(t, monagg(t, "history add --tag k=v -", 0), "@run-3\n")
	monagg(t, "history add --name a prof", 2, "already a run", "--replace")
	monagg(t, "history add --tag k prof", 2, "KEY=VALUE")
	monagg(t, "history add --name "+strings.Repeat("n", 256)+" prof", 2, "limit is 255")
	monagg(t, "history export a -o prof", 2, "not empty")
	monagg(t, "merge @a", 2, "history export")
	monagg(t, "profile2mat @a", 2, "history export")
	monagg(t, "history frob", 2, "no command")

	// The ring has 46 messages of 4 bytes; the whole run adds 1 + 3*8 + 2049 bytes in 6.
	const header, start = "name,start,ranks,bytes,msgs,change_percent,flags\n", ",2026-01-05T09:30:00Z,"
	equal(t, monagg(t, "history trend --format csv --last 2 a run-2", 0),
		header+"a"+start+"4,2258,52,,\nrun-2"+start+"4,184,46,-91.85119574844995,\n")
	equal(t, monagg(t, "history trend --format csv --kind p2p --metric msgs --last 2", 0),
		header+"run-2"+start+"4,184,46,,\nrun-3"+start+"1,40,10,-78.26086956521739,\n")
	equal(t, monagg(t, "history trend --format csv --view wire --tag k=v r*", 0), header+"run-3"+start+"1,,,,\n")
	contains(t, monagg(t, "history trend --format json --view wire", 0), `"bytes": null`)
	contains(t, monagg(t, "history trend --exact", 0), "2,258", "-91.9%")
	contains(t, monagg(t, "history list", 0), "k=v n=1,2", "2.21 KiB", "run-3")
	contains(t, monagg(t, "history show @a", 0), "./ring", "4 ranks, 2 phases", "185 B", "?")

	monagg(t, "history rm run-2 missing", 2, `"missing"`)
	monagg(t, "history rm run-2 @run-3", 0)
	monagg(t, "history add --name a --replace -", 0)
	contains(t, monagg(t, "history list --format csv", 0), "bytes,msgs,flags,tags\na,", start+"1,1,40,10,,\n")
	monagg(t, "@run-2", 2, "the history has a")

	monagg(t, "history --db other.db add --name b prof", 0)
	monagg(t, "@b", 2, "store/history.db")
	for _, line := range []string{"summary", "matrix --phase 1", "hosts --phase 1"} {
		monagg(t, line+" --db other.db @b", 0)
	}
	monagg(t, "diff @b --db other.db @b", 0, "same run")
	t.Setenv("GOMON_DB", "")
	t.Setenv("XDG_DATA_HOME", "")
	t.Setenv("HOME", "home")
	monagg(t, "@b", 2, "home/.local/share/gomon/history.db")
	t.Setenv("HOME", "")
	monagg(t, "@b", 2, "--db")
	monagg(t, "prof", 0)
}

func TestHistoryTextStaysText(t *testing.T) {
	enterHistory(t)
	const hostile = "\x1b[2J\u009b\u202e"
	writeJob(t, 3, func(p *prof.Profile) { p.Run.Command = hostile })
	monagg(t, "history add --name "+hostile+" prof", 2, "printable")
	monagg(t, `history add --name =1+"2" --tag +k=`+hostile+" prof", 0)
	for _, line := range []string{"list", "list --format json", "list --format csv", `show =1+"2"`, "trend --format json"} {
		if out := monagg(t, "history "+line, 0); strings.ContainsAny(out, "\x1b\u009b\u202e") {
			t.Errorf("history %s: %q", line, out)
		}
	}
	contains(t, monagg(t, "history list --format csv", 0), "\n\"'=1+\"\"2\"\"\",", ",'+k=")
	contains(t, monagg(t, "history trend --format csv", 0), "\n\"'=1+")
	var shown struct{ Command string }
	must.Succeed(t, json.Unmarshal([]byte(monagg(t, `history show --format json =1+"2"`, 0)), &shown))
	equal(t, shown.Command, hostile)
}

// The fixture must never be made anew: it stands for the databases that users have.
func TestHistoryVersion1(t *testing.T) {
	fixture := readFile(t, "../internal/history/testdata/version1.db")
	enterHistory(t)
	writeFile(t, "store/history.db", fixture)
	const header = "src,dst,bytes,msgs\n"
	equal(t, monagg(t, "matrix --format csv --phase 1 @gomon", 0), header+"0,1,40,10\n1,2,44,11\n2,0,48,12\n")
	equal(t, monagg(t, "matrix --format csv --kind p2p @openmpi", 0, "note"), header+"0,1,40,10\n0,2,1,1\n1,2,44,11\n2,0,48,12\n")
	equal(t, monagg(t, "matrix --format csv @counters", 0, "cut-short"), header+"0,1,12,3\n1,0,12,3\n")
	contains(t, monagg(t, "history list --format csv", 0), "2026-01-05T09:30:00Z,3,2,2198,38,,release=1\n", ",2,0,24,6,cut-short,\n")
	equal(t, readFile(t, "store/history.db"), fixture)
	equal(t, monagg(t, "history add @gomon", 0), "@run-4\n")
}

// Open MPI's files tell rank and size by their names or D lines, or not at all.
func TestStoredOpenMPIRanksKeepTheirPlace(t *testing.T) {
	const titles, row = "# POINT TO POINT\n# OSC\n# COLLECTIVES\n", "E\t0\t1\t8 bytes\t1 msgs sent\n"
	world := func(rank int) string {
		return strings.ReplaceAll("D\tMPI_COMM_WORLD\tprocs: 0,1,2,3\nO2A\tN\t0 bytes\t0 msgs sent\nA2O\tN\t0 bytes\t0 msgs sent\nA2A\tN\t0 bytes\t0 msgs sent\n", "N\t", fmt.Sprint(rank, "\t"))
	}
	for name, files := range map[string]map[string]string{
		"compressed":  {"x.0.prof.gz": gzipped(titles + row), "x.1.prof.gz": gzipped(titles)},
		"old names":   {"x_1_0.prof": titles + row, "x_1_1.prof": ""},
		"markers":     {"x.prof": "E\t1\t0\t4 bytes\t1 msgs sent\nFlushing phase 1:\n" + row},
		"alternating": {"x.prof": row + asLog([]string{world(0), world(1)}, "")[len("E 0.5\nI 1 of 3 got 5 bytes\nR 2 = 0.98\n"):] + "\n" + world(2)},
	} {
		t.Run(name, func(t *testing.T) {
			enterHistory(t)
			for file, text := range files {
				writeFile(t, "prof/"+file, text)
			}
			want := quietly(t, "matrix --format json --run 1 prof")
			contains(t, want, `{"src":0,"dst":1,"bytes":8,"msgs":1}`)
			quietly(t, "history add --name x prof")
			equal(t, quietly(t, "matrix --format json --run 1 @x"), want)
			monagg(t, "history export x", 0)
			equal(t, quietly(t, "matrix --format json --run 1 x"), want)
		})
	}
}

func TestWaitIsInSecondsUnlessItSaysOtherwise(t *testing.T) {
	enterHistory(t)
	monagg(t, "history list --db-wait 3", 0, "no runs")
	monagg(t, "history list --db-wait 3m", 0, "no runs")
	monagg(t, "history list --db-wait soon", 2, "such as")
}
