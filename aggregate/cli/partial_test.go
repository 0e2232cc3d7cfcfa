package cli

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gomon/internal/must"
	"gomon/monitor/counters"
	"gomon/monitor/prof"
)

// writePhases writes phases of a rank out of 3, each from the end of the one before.
func writePhases(t *testing.T, rank int, flags, final prof.Flags, indexes ...int) {
	t.Helper()
	for i, index := range indexes {
		p := profile(rank, 3, index)
		if p.Phase.Flags = flags; i == len(indexes)-1 {
			p.Phase.Flags |= final
		}
		p.Phase.Begin = p.Run.Start.Add(time.Duration(i) * time.Second)
		p.Phase.End = p.Phase.Begin.Add(time.Second)
		p.Normalize()
		writeFile(t, fmt.Sprintf("prof/phase_%d.%d.prof", index, rank), string(prof.Marshal(p)))
	}
}

func globbed(t *testing.T, pattern string) string {
	t.Helper()
	files, err := filepath.Glob(pattern)
	must.Succeed(t, err)
	return strings.Join(files, " ")
}

func writeArchive(t *testing.T, path, pattern string) {
	t.Helper()
	var members []string
	for file := range strings.FieldsSeq(globbed(t, pattern)) {
		members = append(members, file, readFile(t, file))
	}
	writeFile(t, path, gzipped(tarred(t, members...)))
}

// outputs runs a command that must succeed.
func outputs(t *testing.T, line string) (string, string) {
	t.Helper()
	var stdout, stderr strings.Builder
	if status := (&App{Stdout: &stdout, Stderr: &stderr}).Run(strings.Fields(line)); status != 0 {
		t.Errorf("monagg %s: status %d: %s", line, status, &stderr)
	}
	return stdout.String(), stderr.String()
}

func TestRunWithoutItsEnd(t *testing.T) {
	const warning = "no last phase or whole-run file of "
	t.Chdir(t.TempDir())
	t.Setenv("GOMON_DB", "history.db")
	silent := func(line string) {
		t.Helper()
		if stdout, stderr := outputs(t, line); strings.Contains(stdout+stderr, "cut-short") {
			t.Errorf("monagg %s: %s", line, stderr)
		}
	}
	for rank := range 3 {
		writePhases(t, rank, 0, 0, 1, 2, 3) // as by MPI_T
	}
	silent("prof")
	for rank := range 3 {
		writePhases(t, rank, prof.Numbered, 0, 1, 2, 3)
	}
	writeArchive(t, "prof.tgz", "prof/*")
	for _, line := range []string{"prof", "prof/phase", globbed(t, "prof/phase_*"), "prof.tgz", "matrix prof", "hosts prof",
		"report prof", "history add --name all prof", "@all", "merge prof/phase"} {
		monagg(t, line, 0, warning+"ranks 0-2")
	}
	contains(t, monagg(t, "matrix --format json prof", 0, warning), `"cut-short"`)
	stdout, stderr := outputs(t, "diff prof prof")
	contains(t, stdout+stderr, warning)
	for _, line := range []string{"prof/phase_1", globbed(t, "prof/phase_[12].*"), globbed(t, "prof/phase_3.*"), "--phase 1-2 prof",
		"history add --name some prof/phase_1", "@some"} {
		silent(line)
	}

	t.Chdir(t.TempDir())
	writePhases(t, 0, prof.Numbered, prof.Last, 1, 2, 3)
	writePhases(t, 1, prof.Numbered, 0, 1, 2, 3)
	writePhases(t, 2, prof.Numbered, prof.Last, 1, 2)
	monagg(t, "prof", 0, warning+"rank 1,")
	writePhases(t, 1, prof.Numbered, prof.Last, 1, 2, 3)
	silent("prof")
}

func TestSkippedPhaseNumbers(t *testing.T) {
	t.Chdir(t.TempDir())
	writePhases(t, 0, prof.Numbered, prof.Last, 1, 3, 4, 7)
	writePhases(t, 1, prof.Numbered, prof.Last, 1, 7)
	writePhases(t, 2, prof.Numbered, prof.Last, 3, 7)
	stdout, stderr := outputs(t, "matrix --format csv prof")
	equal(t, stdout, csvHeader+"0,1,160,40\n1,0,24,3\n1,2,88,23\n2,0,120,27\n2,1,2049,1\n")
	if strings.Contains(stderr, "incomplete") {
		t.Error(stderr)
	}
	monagg(t, "matrix --phase 4 prof", 0, "incomplete")
	must.Succeed(t, os.Remove("prof/phase_3.0.prof"))
	monagg(t, "matrix prof", 0, "incomplete: no profile of rank 0,")
}

func TestEmptyCounterFileIsAMissingRank(t *testing.T) {
	enterCrash(t)
	t.Setenv("GOMON_DB", "history.db")
	writeFile(t, "prof/output.0.1-1.counters", "")
	writeFile(t, "prof/output.2.2-1.counters", strings.Repeat("\x00", 8)+readFile(t, deadFile)[8:])
	writeArchive(t, "prof.tgz", "prof/*")
	for _, path := range []string{"prof", "prof.tgz", globbed(t, "prof/*")} {
		equal(t, monagg(t, "matrix --format csv "+path, 0, "incomplete"), deadCSV)
		monagg(t, "history add "+path, 0, "incomplete")
	}
	if text := monagg(t, "top --count 1 --interval 10ms prof", 0); strings.Contains(text, "Unreadable") {
		t.Error(text)
	}
	equal(t, monagg(t, "recover prof", 0), recovers)
	expectFiles(t, "prof/output.1.prof")
}

// Each command runs in two folders, with a run's snapshots and with their profiles.
func TestRawSnapshotsReadAsProfiles(t *testing.T) {
	data := []byte(readFile(t, "../../monitor/counters/testdata/version1-phase.counters"))
	t.Setenv("GOMON_DB", "history.db")
	for _, stem := range []string{"prof/phase_1", "prof/phase_1-job-0badcafe"} {
		results := map[string]string{}
		for _, extension := range []string{".prof", counters.Extension} {
			t.Chdir(t.TempDir())
			for rank := range 3 {
				binary.LittleEndian.PutUint32(data[20:], uint32(rank))
				p, err := counters.Decode(data)
				must.Succeed(t, err)
				text := map[string][]byte{".prof": prof.Marshal(p), counters.Extension: data}[extension]
				writeFile(t, fmt.Sprint(stem, ".", rank, extension), string(text))
			}
			writeArchive(t, "prof.tgz", "prof/*")
			var lines []string
			for _, command := range []string{"--exact", "matrix --format json", "hosts", "report -o -", "place --nodes 2", "history add"} {
				for _, path := range []string{"prof", stem, globbed(t, "prof/*"), "prof.tgz"} {
					lines = append(lines, command+" "+path)
				}
			}
			lines = append(lines, "diff prof prof.tgz", "@run-1", "history export -o out run-1", "merge "+stem, "merge prof",
				"profile2mat "+stem+".prof", "profile2mat "+stem+".1"+extension)
			for _, line := range lines {
				stdout, stderr := outputs(t, line)
				results[extension] += strings.ReplaceAll(stdout+stderr, counters.Extension, ".prof")
			}
			for file := range strings.FieldsSeq(globbed(t, "out/*") + " " + globbed(t, "prof/*.mat") + " " + stem + ".prof") {
				results[extension] += file + "\n" + readFile(t, file)
			}
		}
		equal(t, results[counters.Extension], results[".prof"])
	}
}
