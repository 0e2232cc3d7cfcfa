package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gomon/workloads/launch"
)

func TestReportPairsTimesByRound(t *testing.T) {
	bare := &setup{mpi: launch.MPICH, monitor: "none", times: []float64{100, 130, 110, 120}}
	monitored := bare.with("gomon")
	monitored.times = []float64{108, 132, 114, 126}
	got := strings.Join(strings.Fields(strings.ReplaceAll(report([]*setup{bare, monitored}), "│", "")), " ")
	const want = "mpich none 100.0 mpich gomon 108.0 8.0 5.0 3.5 to 6.5"
	if !strings.Contains(got, want) {
		t.Errorf("report is %q, want it to hold %q", got, want)
	}
}

func TestMonitorMustCountEveryMessage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "profile.0.prof")
	if checkCounted(path, 5) == nil {
		t.Error("a missing profile passed")
	}
	if err := os.WriteFile(path, []byte("# POINT TO POINT\nE\t0\t0\t40 bytes\t5 msgs sent\n# OSC\n# COLLECTIVES\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := checkCounted(path, 5); err != nil {
		t.Error(err)
	}
	if checkCounted(path, 6) == nil {
		t.Error("5 messages of 6 passed")
	}
}
