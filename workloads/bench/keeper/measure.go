package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gomon/workloads/launch"
)

// measure runs a job with a library preloaded, or with none, and returns its figures by name.
func measure(ctx context.Context, job launch.Command, library string) (map[string]float64, error) {
	dir, err := os.MkdirTemp("", "gomon-bench")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	job.Dir, job.Env = dir, append(job.Env, "LD_PRELOAD="+library)

	watching, stop := context.WithCancel(ctx)
	used, began := make(chan usage, 1), time.Now()
	go func() { used <- keeperUsage(watching, filepath.Join(dir, "prof")) }()
	out, err := job.Succeed(ctx)
	returned := float64(time.Now().UnixMicro()) / 1e3
	stop()
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(dir, "prof/output.0.prof")); err != nil && library != "" {
		return nil, fmt.Errorf("%s left no profile: %w\n%s", library, err, out.Stderr)
	}

	figures := map[string]float64{}
	for line := range strings.Lines(out.Stdout) {
		var name string
		var value float64
		if _, err := fmt.Sscan(line, &name, &value); err != nil {
			return nil, fmt.Errorf("%s printed %q: %w", job, line, err)
		}
		figures[name] = value
	}
	figures["end"] = returned - figures["end"]
	if u := <-used; u.megabytes > 0 {
		figures["keeper"], figures["cpu"] = u.megabytes, 1e3*u.cpu.Seconds()/time.Since(began).Seconds()
	}
	return figures, nil
}

type usage struct {
	megabytes float64 // resident, at the peak
	cpu       time.Duration
}

func cpuTime(process string) (sum time.Duration) {
	threads, _ := filepath.Glob(process + "/task/*/schedstat")
	for _, thread := range threads {
		var ran time.Duration
		text, _ := os.ReadFile(thread)
		_, _ = fmt.Sscan(string(text), &ran) // a thread that has just ended adds nothing
		sum += ran
	}
	return sum
}

// keeperUsage returns that of the keeper that writes to a folder, as last seen; 0 if never.
func keeperUsage(ctx context.Context, folder string) (used usage) {
	for look := time.Tick(250 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return used
		case <-look:
		}
		names, _ := filepath.Glob("/proc/[0-9]*/comm") // the pattern is well formed
		for _, name := range names {
			// A process can end at any of these steps.
			if comm, _ := os.ReadFile(name); string(comm) != "gomon-keeper\n" {
				continue
			}
			fds, _ := filepath.Glob(filepath.Dir(name) + "/fd/*")
			status, _ := os.ReadFile(filepath.Dir(name) + "/status")
			_, peak, _ := strings.Cut(string(status), "VmHWM:")
			var kB float64
			if _, err := fmt.Sscan(peak, &kB); err == nil && slices.ContainsFunc(fds, func(fd string) bool {
				target, _ := os.Readlink(fd)
				return target == folder
			}) {
				used = usage{kB / 1000, max(used.cpu, cpuTime(filepath.Dir(name)))}
			}
		}
	}
}
