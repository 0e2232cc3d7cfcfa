package cli

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gomon/internal/must"
	"gomon/monitor/prof"
)

// folderText is the names, times and bytes of a folder's files.
func folderText(t *testing.T, dir string) (text string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must.Succeed(t, err)
	for _, entry := range entries {
		info, err := entry.Info()
		must.Succeed(t, err)
		text += fmt.Sprintln(entry.Name(), info.ModTime().Unix(), readFile(t, filepath.Join(dir, entry.Name())))
	}
	return text
}

func TestPackingAndUnpackingChangeNothing(t *testing.T) {
	forms := []func(string) string{
		func(text string) string { return text },
		func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		func(text string) string { // of a later release
			return strings.Replace(text, "\tflags=", "\tjoules=7\tflags=", 1) + "# a remark\n"
		},
		func(text string) string { // of Open MPI
			return text[strings.Index(text, "# POINT"):strings.Index(text, "#:comm")]
		},
	}
	for seed := range uint64(24) {
		t.Chdir(t.TempDir())
		r, form := rand.New(rand.NewPCG(seed, 1)), forms[int(seed)%len(forms)]
		size, stem := 3+r.IntN(6), []string{"out", "größe 1", strings.Repeat("long", 40)}[r.IntN(3)]
		for rank := range size {
			p := profile(rank, size, 0)
			p.Flows = append(p.Flows, flow(prof.P2P, prof.Out, prof.WorldComm, r.IntN(size), r.Uint64N(1<<30), 1+r.Uint64N(1000)))
			p.Normalize()
			text := string(prof.Marshal(p))
			if seed%8 == 2 {
				head, tail, _ := strings.Cut(text, "#:end")
				text = fmt.Sprintf("%s#:energy\t%d\t5\n#:end\t%[2]d\trecords=%d\n", head, rank, strings.Count(head, "#:")+1+strings.Count(tail, "#:"))
			}
			path := fmt.Sprintf("prof/%s.%d.prof", stem, rank)
			writeFile(t, path, form(text))
			must.Succeed(t, os.Chtimes(path, time.Time{}, time.Unix(1.8e9+int64(seed), r.Int64N(1e9))))
		}
		contains(t, monagg(t, "archive prof", 0), fmt.Sprintf("Packed %d files into prof.job", size))
		monagg(t, "archive --unpack -o again prof.job", 0)
		equal(t, folderText(t, "again"), folderText(t, "prof"))
		equal(t, monagg(t, "matrix --format csv prof.job", 0, ""), monagg(t, "matrix --format csv prof", 0, "")) // Open MPI's get notes
	}
}

func TestCommandsReadAJobFile(t *testing.T) {
	enterJob(t, 3)
	monagg(t, "archive -o run.job prof", 0)
	equal(t, monagg(t, "matrix --format csv run.job", 0, "using the whole run"), wholeCSV)
	equal(t, monagg(t, "matrix --format csv --phase 1 .", 0), ringCSV)
	equal(t, monagg(t, "export --table pairs --format csv run.job", 0), monagg(t, "export --table pairs --format csv prof", 0))
	monagg(t, "profile2mat run.job", 0)
	monagg(t, "merge prof/output", 0)
	monagg(t, "profile2mat prof/output.prof", 0)
	equal(t, readFile(t, "run_size_all.mat"), readFile(t, "prof/output_size_all.mat"))
}

func TestCommandsForLooseFilesSayWhatToDoWithAJobFile(t *testing.T) {
	enterJob(t, 3)
	must.Succeed(t, os.Mkdir("packed", 0o777))
	for _, path := range []string{"packed/run.job", "renamed"} {
		monagg(t, "archive -o "+path+" prof", 0)
		monagg(t, "top --count 1 "+path, 2, "monagg summary "+path)
		monagg(t, "recover "+path, 0, path+" is a job file, which needs no recovery")
		contains(t, monagg(t, "recover -o out-"+filepath.Base(path)+" "+path, 0), "output.2.prof")
	}
}

func TestHangIsJudgedInAJobFile(t *testing.T) {
	enterJob(t, 3, timed, func(p *prof.Profile) {
		if p.Phase.Index == 0 { // each rank receives from the next
			p.Phase.Flags, p.Flows, p.Timing.Sites[0].Function = prof.CutShort, nil, "MPI_Recv"
			p.State = &prof.State{Condition: prof.Dead, Idle: time.Minute, Threads: []prof.Thread{{Inside: true, For: time.Minute,
				Awaits: []prof.Await{{Kind: prof.Receive, Comm: prof.WorldComm, Peer: (p.Rank + 1) % 3}}}}}
		}
	})
	monagg(t, "archive prof", 0, "")
	verdict := monagg(t, "hang prof.job", 1, "")
	contains(t, verdict, "deadlock")
	equal(t, verdict, monagg(t, "hang prof", 1, ""))
}

func TestArchiveLosesNothing(t *testing.T) {
	enterJob(t, 3)
	before := folderText(t, "prof")
	monagg(t, "archive prof", 0)
	monagg(t, "archive prof", 2, "prof.job is there already")
	monagg(t, "archive -o prof/output.0.prof prof", 2, "is one of the files to pack")
	monagg(t, "archive --unpack prof.job", 2, "prof/output.0.prof is there already")
	equal(t, folderText(t, "prof"), before)

	packed := []byte(readFile(t, "prof.job"))
	packed[len(packed)-6]++
	writeFile(t, "damaged.job", string(packed))
	monagg(t, "summary damaged.job", 2, "damaged.job: damaged job file: gzip: invalid checksum")
	monagg(t, "archive --unpack damaged.job", 2, "invalid checksum")
	if _, err := os.Stat("damaged"); err == nil {
		t.Error("a damaged file was unpacked")
	}
}
