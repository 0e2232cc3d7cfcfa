// Scale measures monagg on generated runs of up to 262,144 ranks, and against
// Open MPI's two Perl scripts. `make bench-scale` runs it.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/spf13/pflag"
)

const trials = 5

// cost is the time and peak memory of some commands, one after the other.
type cost struct {
	time   time.Duration
	megs   int64
	stdout string
}

func measure(dir string, commands ...[]string) (c cost, err error) {
	var names []string
	for _, args := range commands {
		names = append(names, filepath.Base(args[0]))
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir = dir
		start := time.Now()
		out, err := cmd.Output()
		if err != nil {
			return c, fmt.Errorf("%s: %w", strings.Join(args, " "), err)
		}
		c.time += time.Since(start)
		c.megs = max(c.megs, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10)
		c.stdout = string(out)
	}
	log.Printf("  %s: %.2f s, %d MB", strings.Join(names, " and "), c.time.Seconds(), c.megs)
	return c, nil
}

// summarize returns the median of several runs of monagg, which must get the total right.
func summarize(monagg, dir string, r run) (cost, error) {
	costs := make([]cost, trials)
	for i := range costs {
		var err error
		if costs[i], err = measure(dir, []string{monagg, "--exact", "."}); err != nil {
			return cost{}, err
		}
		if !strings.Contains(strings.ReplaceAll(costs[i].stdout, ",", ""), " "+strconv.Itoa(r.totalBytes())+" ") {
			return cost{}, fmt.Errorf("the summary lacks the total of %d bytes:\n%s", r.totalBytes(), costs[i].stdout)
		}
	}
	slices.SortFunc(costs, func(a, b cost) int { return int(a.time - b.time) })
	return costs[trials/2], nil
}

func benchmark(monagg, dir string, limit int) error {
	results := table.NewWriter()
	results.SetStyle(table.StyleLight)
	results.AppendHeader(table.Row{"Ranks", "Files", "Program", "Seconds", "MB", "Time over monagg's"})
	for _, r := range []run{
		{sides: [3]int{16, 8, 8}, asOpenMPI: true},
		{sides: [3]int{16, 8, 8}, timed: true},
		{sides: [3]int{32, 32, 32}, compact: true, timed: true},
		{sides: [3]int{30, 30, 29}, compact: true},
		{sides: [3]int{64, 64, 64}, compact: true},
		{sides: [3]int{64, 64, 64}, compact: true, timed: true},
	} {
		if r.ranks() > limit {
			continue
		}
		log.Printf("%d ranks, %s: writing the files", r.ranks(), r.form())
		if err := r.write(dir); err != nil {
			return err
		}
		syscall.Sync() // or writing back would slow the reading
		own, err := summarize(monagg, dir, r)
		if err != nil {
			return err
		}
		results.AppendRow(table.Row{r.ranks(), r.form(), "monagg", fmt.Sprintf("%.2f", own.time.Seconds()), own.megs, ""})
		if !r.compact {
			perl, err := measure(dir, []string{"aggregate_profile", "phase"}, []string{"profile2mat", "phase_1.prof"})
			if err != nil {
				return err
			}
			results.AppendRow(table.Row{"", "", "the Perl scripts", fmt.Sprintf("%.2f", perl.time.Seconds()), perl.megs,
				fmt.Sprintf("%.0f", perl.time.Seconds()/own.time.Seconds())})
		}
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
	}
	fmt.Println(results.Render())
	return nil
}

func main() {
	build := pflag.String("build", "build", "the folder that make builds into; the largest run takes 2.1 GB there")
	limit := pflag.Int("max-ranks", 1<<18, "leave out larger runs")
	pflag.Parse()
	log.SetFlags(log.Ltime)
	dir, err := filepath.Abs(*build)
	if err == nil {
		err = benchmark(filepath.Join(dir, "bin", "monagg"), filepath.Join(dir, "bench", "scale"), *limit)
	}
	if err != nil {
		log.Fatal(err)
	}
}
