// Survey measures monagg survey on a generated spool, without an index and then
// with it. `make bench-survey` runs it.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/spf13/pflag"
)

// totals are what a survey must get right.
type totals struct {
	Jobs     int    `json:"jobs"`
	P2PBytes uint64 `json:"p2p_bytes"`
}

func measure(monagg, dir string, want totals) (table.Row, error) {
	var out bytes.Buffer
	cmd := exec.Command(monagg, "survey", "--format", "json", "--cache", filepath.Join(dir, "cache"), filepath.Join(dir, "spool"))
	cmd.Stdout, cmd.Stderr = &out, os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	wall, state := time.Since(start), cmd.ProcessState
	var got struct {
		Total totals
		Read  int
	}
	if err := json.Unmarshal(out.Bytes(), &got); err != nil {
		return nil, err
	}
	if got.Total != want {
		return nil, fmt.Errorf("the survey has %+v, and the spool %+v", got.Total, want)
	}
	return table.Row{got.Read, fmt.Sprintf("%.2f", wall.Seconds()), fmt.Sprintf("%.2f", (state.UserTime() + state.SystemTime()).Seconds()),
		state.SysUsage().(*syscall.Rusage).Maxrss >> 10}, nil
}

func benchmark(build string, jobs int, keep bool) error {
	dir := filepath.Join(build, "bench", "survey")
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	want, err := writeSpool(filepath.Join(dir, "spool"), jobs)
	if err != nil {
		return err
	}
	results := table.NewWriter()
	results.SetStyle(table.StyleLight)
	results.AppendHeader(table.Row{"Survey", "Files read", "Seconds", "CPU seconds", "MB"})
	for _, name := range []string{"first", "second"} {
		row, err := measure(filepath.Join(build, "bin", "monagg"), dir, want)
		if err != nil {
			return err
		}
		results.AppendRow(append(table.Row{name}, row...))
	}
	fmt.Printf("%d jobs: %s\n%s\n", jobs, mix, results.Render())
	if keep {
		return nil
	}
	return os.RemoveAll(dir)
}

func main() {
	build := pflag.String("build", "build", "the folder that make builds into; the spool takes 0.5 GB there")
	jobs := pflag.Int("jobs", 100_000, "how many jobs the spool has")
	keep := pflag.Bool("keep", false, "leave the spool in bench/survey of that folder")
	pflag.Parse()
	if err := benchmark(*build, *jobs, *keep); err != nil {
		log.Fatal(err)
	}
}
