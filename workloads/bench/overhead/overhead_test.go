package main

import (
	"context"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"gomon/internal/must"
)

func TestReportPairsTimesByRound(t *testing.T) {
	timed := func(monitor string, times ...float64) *setup {
		return &setup{name: "openmpi", monitor: monitor, samples: map[string][]float64{"put": times}}
	}
	all := results([]*setup{timed(noMonitor, 100, 130, 110, 120), timed(ompiMonitor, 120, 150, 130, 140), timed(gomon, 108, 132, 114, 126)})
	got := strings.Join(strings.Fields(strings.ReplaceAll(report(all), "│", "")), " ")
	const want = "openmpi put, ns 115.0 Open MPI's 20.0 (20.0 to 20.0) 17.39% 0.25 gomon 5.0 (3.5 to 6.5) 4.35%"
	if !strings.Contains(got, want) || !strings.Contains(plot(all), ">5.0 ns, gomon<") {
		t.Errorf("report is %q, want it to hold %q; the plot is\n%s", got, want, plot(all))
	}
}

func TestMonitorMustCountEveryMessage(t *testing.T) {
	dir := t.TempDir()
	if checkCounted(dir, 5) == nil {
		t.Error("a missing profile passed")
	}
	text := "# POINT TO POINT\nE\t0\t0\t40 bytes\t5 msgs sent\n# OSC\n# COLLECTIVES\n"
	if err := os.WriteFile(filepath.Join(dir, "profile.0.prof"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := checkCounted(dir, 5); err != nil {
		t.Error(err)
	}
	if checkCounted(dir, 6) == nil {
		t.Error("5 messages of 6 passed")
	}
}

func TestSlowdownComparesWithinRounds(t *testing.T) {
	share, margin := slowdown([]float64{100, 130}, []float64{101, 131.3})
	if math.Abs(share-0.01) > 1e-9 || margin > 1e-9 {
		t.Errorf("got %f within %f, want 0.01 exactly", share, margin)
	}
	if _, margin = slowdown([]float64{100, 100}, []float64{99, 101}); math.Abs(margin-0.02) > 1e-4 {
		t.Errorf("the margin is %f, want two standard errors of 0.01", margin)
	}
}

func TestOneJobRunsWhileTheOtherIsStopped(t *testing.T) {
	const script = `until read -r _ _ state _ <"/proc/$1/stat" && [ "$state" = T ]; do :; done`
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	sleeper := exec.CommandContext(ctx, "sleep", "60")
	sleeper.Dir = t.TempDir()
	must.Succeed(t, sleeper.Start())
	watcher := exec.CommandContext(ctx, "sh", "-c", script, "sh", strconv.Itoa(sleeper.Process.Pid))
	watcher.Dir = t.TempDir()
	must.Succeed(t, watcher.Start())
	go shareCores(ctx, []*gang{{dir: sleeper.Dir, program: "sleep", size: 1}, {dir: watcher.Dir, program: "sh", size: 1}})
	if err := watcher.Wait(); err != nil {
		t.Errorf("one job never saw the other stopped: %v", err)
	}
	cancel()
	_ = sleeper.Wait() // it is killed
}
