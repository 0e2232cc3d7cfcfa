package hostfile

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"gomon/internal/fuzztest"
	"gomon/internal/packed"
	"gomon/monitor/prof"
)

// The fixture is of ring.c's second host, after rank 3 was stopped.
func fixture(t testing.TB) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/version1.host")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestVersion1(t *testing.T) {
	f, err := Read(bytes.NewReader(fixture(t)), "f")
	if err != nil || len(f.Profiles) != 2 {
		t.Fatalf("%+v, %v", f, err)
	}
	for i, condition := range []prof.Condition{prof.Running, prof.Stopped} {
		p, want := f.Profiles[i], prof.Volume{Bytes: uint64(1000 * (i + 3)), Msgs: 10}
		if p.Rank != i+2 || p.Run.Host != "node2" || p.FlowsOf(prof.P2P)[0].Volume != want || p.State.Condition != condition || !f.WasRunning(p) {
			t.Errorf("profile %d is %+v, with %+v", i, p, p.State)
		}
	}
	if due := f.Written.Add(f.Next); f.IsSilent(due.Add(-time.Hour)) || f.IsSilent(due.Add(10*time.Second)) || !f.IsSilent(due.Add(time.Minute)) {
		t.Error("silence does not begin a little after the next file is due")
	}
}

func TestDamageIsNamed(t *testing.T) {
	whole := string(fixture(t))
	line, body, _ := strings.Cut(whole, "\n")
	for text, want := range map[string]string{
		"":                                      "f: not a gomon host file",
		strings.Replace(whole, " 1 ", " 2 ", 1): "f: host file of version 2",
		Magic + "1 {}\n" + body:                 "f: damaged host file: line 1",
		Magic + "1 {" + strings.Repeat(" ", 1<<20): "f: damaged host file",
		line + "\n":          "f: damaged host file",
		whole[:len(whole)-5]: "f: damaged host file",
	} {
		if _, err := Read(strings.NewReader(text), "f"); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.30q gives %v, want %s", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	line, body, _ := bytes.Cut(fixture(f), []byte("\n"))
	fuzztest.Run(f, 500, func(t *testing.T, data []byte) {
		t.Helper()
		if bytes.IndexByte(data, '\n') < 0 { // a header alone is mutated as text
			data = slices.Concat(data, []byte("\n"), body)
		}
		read, err := Read(bytes.NewReader(data), "f")
		if err != nil {
			return
		}
		line, _ := read.Line()
		var entries []*packed.Profile
		for _, p := range read.Profiles {
			entries = append(entries, Entry(p, len(read.Profiles)))
		}
		rest, _ := Pack(entries)
		again, err := Read(bytes.NewReader(append(line, rest...)), "f")
		if err != nil || len(read.Profiles) == 0 || len(again.Profiles) != len(read.Profiles) {
			t.Errorf("it does not read back: %v", err)
		}
	}, fixture(f), line)
}
