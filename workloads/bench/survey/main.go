// Survey measures monagg survey on a generated spool, without an index and then
// with it. `make bench-survey` runs it.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/spf13/pflag"

	"gomon/workloads/internal/bench"
)

var (
	jobs = pflag.Int("jobs", 100_000, "how many jobs the spool has")
	keep = pflag.Bool("keep", false, "leave the spool in bench/survey of that folder")
)

func main() { bench.Main("the folder that make builds into; the spool takes 0.5 GB there", benchmark) }

// totals are what a survey must get right.
type totals struct {
	Jobs     int    `json:"jobs"`
	P2PBytes uint64 `json:"p2p_bytes"`
}

func benchmark(ctx context.Context, build string) error {
	monagg, dir := filepath.Join(build, "bin", "monagg"), filepath.Join(build, "bench", "survey")
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	want, err := writeSpool(ctx, filepath.Join(dir, "spool"), *jobs)
	if err != nil {
		return err
	}
	results := bench.Table("Survey", "Files read", "Seconds", "CPU seconds", "MB")
	for _, name := range []string{"first", "second"} {
		cost, err := bench.Measure(ctx, os.Stderr, dir, monagg, "survey", "--format", "json", "--cache", "cache", "spool")
		if err != nil {
			return err
		}
		var got struct {
			Total totals
			Read  int
		}
		if err := json.Unmarshal(cost.Stdout, &got); err != nil {
			return err
		}
		if got.Total != want {
			return fmt.Errorf("the survey has %+v, and the spool %+v", got.Total, want)
		}
		results.AppendRow(table.Row{name, got.Read, bench.Seconds(cost.Wall), bench.Seconds(cost.CPU), cost.PeakMB})
	}
	fmt.Printf("%d jobs: %s\n%s\n", *jobs, mix, results.Render())
	if *keep {
		return nil
	}
	return os.RemoveAll(dir)
}
