package cli

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"gomon/monitor/prof"
)

// timed makes a chain: of 10 s, rank 1 waits 6 for rank 0, and rank 2 waits 6 for rank 1. Rank 0
// is on a host of its own and writes for 1 s. In a barrier rank 0 spends 0.25 s and the others 0.75 s.
func timed(p *prof.Profile) {
	const ms = time.Millisecond
	t := &prof.Timing{Wall: 10000 * ms, Threads: 1, Objects: []prof.Object{{Path: "gone/ring"}}}
	spend := func(function string, took, deviation time.Duration, waits ...prof.Wait) {
		for _, w := range waits {
			w.Site, w.Time = len(t.Sites), took
			t.Waits = append(t.Waits, w)
		}
		t.Sites = append(t.Sites, prof.Site{Function: function, Address: prof.Address{Offset: uint64(len(function))}, Calls: 5, Time: took, Deviation: deviation})
		t.MPI += took
	}
	barrier := prof.Wait{Kind: prof.Coll, Comm: prof.WorldComm, Peer: prof.AllPeers}
	if p.Rank == 0 {
		p.Run.Host = "node1"
		spend("MPI_File_write", 1000*ms, 0)
		spend("MPI_Barrier", 250*ms, 0, barrier)
	} else {
		spend("MPI_Recv", 6000*ms, 30*ms, prof.Wait{Peer: p.Rank - 1})
		spend("MPI_Barrier", 750*ms, 0, barrier)
	}
	p.Timing = t
}

const unlaid = "leaves out 750 ms of waiting that cannot be attributed to a rank"

func TestWaitMatrix(t *testing.T) {
	enterJob(t, 3, timed)
	for flags, want := range map[string]string{
		"--format csv":                          "src,dst,seconds\n1,0,6.5\n2,0,0.5\n2,1,6\n",
		"--format csv --kind coll --comm world": "src,dst,seconds\n1,0,0.5\n2,0,0.5\n",
		"--format mat":                          "0 0 0\n6.5 0 0\n0.5 6 0\n",
		"--format mtx":                          "real general\n% wait of p2p,rma,coll from rank row-1 to rank column-1\n3 3 3\n2 1 6.5\n",
		"--format json":                         `"foreign":{"seconds":0},"unknown_peer":{"seconds":0.75},"pairs":[` + "\n" + `{"src":1,"dst":0,"seconds":6.5},`,
		"--format npy":                          string(binary.LittleEndian.AppendUint64(nil, math.Float64bits(6.5))),
		"--format svg":                          ">6.5 s<",
		"":                                      "6.50 s",
	} {
		contains(t, monagg(t, "matrix --metric wait prof "+flags, 0, unlaid), want)
	}
	equal(t, monagg(t, "matrix --metric wait --kind p2p --phase 1-2 --format csv prof", 0), "src,dst,seconds\n1,0,12\n2,1,12\n")
	equal(t, monagg(t, "hosts --metric wait --format csv prof", 0, unlaid), "src,dst,seconds\nnode7,node1,7\nnode7,node7,6\n")
	contains(t, monagg(t, "hosts --metric wait --format json prof", 0, unlaid), `"off_node":{"seconds":7}`, `{"src":"node7","dst":"node1","seconds":7}`)
	contains(t, monagg(t, "hosts --metric wait prof", 0, unlaid), "Off node: 53.8% of the waiting (7.00 s of 13.0 s)")
	equal(t, monagg(t, "matrix --phase all --format csv prof", 0), wholeCSV)
	monagg(t, "matrix --metric wait --view wire prof", 2, "goes with --view app")
	monagg(t, "matrix --metric wait --comm world prof", 2, "needs --kind coll")
	for _, command := range []string{"place", "top", "diff"} {
		monagg(t, command+" --metric wait prof", 2, "choose from bytes, msgs")
	}
}

func TestTimeInSummary(t *testing.T) {
	enterJob(t, 3, timed)
	text, _ := outcome("--details", "--metric", "wait", "prof")
	contains(t, strings.Join(strings.Fields(text), " "),
		"Time in MPI 49.2 ± 0.7% of the ranks' 30.0 s; from 12.5% on rank 0 to 67.5 ± 1.0% on rank 1",
		"MPI-IO 3.3% of the ranks' time",
		"load balance 58.1 ± 0.7%, communication 87.5%, parallel 50.8 ± 0.7%",
		"Waiting for rank 0 costs about 43% of the ranks' time; others wait for it in MPI_Recv at ring+0x8",
		"MPI_Recv ring+0x8 10 12.0 ± 0.2 s 40.0 ± 0.7%",
		"Time waited by row for column")
	if strings.Contains(text, "rank 1 costs") {
		t.Errorf("rank 1 only passes the delay on:\n%s", text)
	}
	writeJob(t, 3, timed, func(p *prof.Profile) { p.Phase.Flags |= prof.Paused })
	if text, _ = outcome("prof"); strings.Contains(text, "load balance") || !strings.Contains(text, "not rated") {
		t.Errorf("a paused run is rated:\n%s", text)
	}
}

func TestSummaryHasOneDuration(t *testing.T) {
	enterJob(t, 3, timed, func(p *prof.Profile) { p.Phase.End = p.Phase.Begin.Add(10400 * time.Millisecond) }) // 0.4 s in MPI_Finalize
	for _, flags := range []string{"--exact", "--details"} {
		text, _ := outcome(flags, "prof")
		if contains(t, text, "Time           10.0 s,", ", 10.0 s ==\n"); strings.Contains(text, "10.4") {
			t.Errorf("a second duration:\n%s", text)
		}
	}
}

// Ranks take turns to be the slowest, so the longest times of the phases add up to more than any rank ran.
func TestViewsAgreeOnTheDuration(t *testing.T) {
	enterHistory(t)
	writeJob(t, 3, func(p *prof.Profile) {
		wall := 2000
		if p.Rank == p.Phase.Index {
			wall = 3000
		}
		working(wall, 0, 1000)(p)
	})
	contains(t, monagg(t, "--phase 1-2 prof", 0), "Time           5.00 s,", ", 5.00 s ==")
	monagg(t, "history add prof/phase", 0)
	contains(t, monagg(t, "history list --format json", 0), `"seconds": 5,`)
	contains(t, monagg(t, "history trend", 0), " 5.00 s ")
}

func TestUnknownTimeIsNotZero(t *testing.T) {
	enterJob(t, 3, timed, func(p *prof.Profile) {
		if p.Rank == 1 {
			p.Timing = nil
		}
	})
	monagg(t, "matrix --metric wait prof", 2, "not measured in the whole run (prof/output) on rank 1, so it is unknown")
	contains(t, monagg(t, "--details prof", 0), "Time           in MPI is unknown", "Time in MPI    unknown")
}

func TestTrendOfWaits(t *testing.T) {
	enterHistory(t)
	for i, edits := range [][]func(*prof.Profile){{timed}, nil, {timed, func(p *prof.Profile) { p.Timing.Waits = p.Timing.Waits[:1] }}} {
		writeJob(t, 3, edits...)
		outcome("history", "add", "--name", fmt.Sprint("r", i), "prof")
	}
	contains(t, monagg(t, "history trend --metric wait --format csv", 0), "flags,wait_seconds\n", ",,,13.75\n", ",,,\n", ",-10.909090909090908,,12.25\n")
	contains(t, monagg(t, "history trend --metric wait --kind p2p", 0), "12.0 s", "4.00 s", "?")
	equal(t, monagg(t, "matrix --metric wait --phase all --kind p2p --format csv @r0", 0), "src,dst,seconds\n1,0,6\n2,1,6\n")
}
