package load

import (
	"cmp"
	"slices"
	"time"

	"gomon/aggregate"
	"gomon/aggregate/internal/group"
	"gomon/monitor/prof"
)

// How long after all earlier ranks were last heard of a rank may start and still
// belong to their run.
const (
	slackWithJob  = time.Hour       // launchers reuse ids, but seldom
	slackAcross   = time.Minute     // hosts' clocks differ
	slackSameHost = 2 * time.Second // a busy host is slow to wake a rank
)

// process is one life of a rank, with all the profiles that it wrote.
type process []aggregate.Profile

func (p process) rank() int      { return p[0].Rank }
func (p process) run() *prof.Run { return &p[0].Run }

// findEnd moves the end of each profile that was cut short to the latest end among the process's phases.
func (p process) findEnd() {
	latest := slices.MaxFunc(p, func(a, b aggregate.Profile) int { return a.Phase.End.Compare(b.Phase.End) }).Phase.End
	for _, profile := range p {
		profile.LastedUntil(latest)
	}
}

// gomonRuns sorts gomon's profiles into runs and phases by their headers; file
// names play no part. A job id alone does not settle it: some launchers give
// none, a batch job's covers many runs, and ids repeat from one container to the next.
func gomonRuns(profiles []aggregate.Profile) []*aggregate.Run {
	var runs []*aggregate.Run
	for _, alike := range group.By(profiles, func(p aggregate.Profile) prof.World { return p.Run.World() }) {
		lives := group.By(alike, aggregate.Profile.Process)
		processes := make([]process, len(lives))
		for i, p := range lives {
			processes[i] = p
			processes[i].findEnd()
		}
		processes = group.SortedBy(processes, func(p process) time.Time { return p.run().Start }, time.Time.Compare)
		for _, program := range splitByCommand(processes) {
			for _, stretch := range splitAtSilence(program) {
				for _, run := range splitAtRepeats(stretch) {
					runs = append(runs, newRun(run))
				}
			}
		}
	}
	return runs
}

// splitByCommand sets apart each command that fills a world by itself. The rest
// stay together, since the ranks of one job can run different commands.
func splitByCommand(processes []process) [][]process {
	commands := group.By(processes, func(p process) string { return p.run().Command })
	if len(commands) == 1 {
		return commands
	}
	fillsWorld := map[string]bool{}
	for _, same := range commands {
		run := same[0].run()
		fillsWorld[run.Command] = len(group.By(same, process.rank)) == run.Size
	}
	return group.By(processes, func(p process) any {
		if command := p.run().Command; fillsWorld[command] {
			return command
		}
		return nil
	})
}

// splitAtSilence cuts before a process that started after all before it had ended.
func splitAtSilence(processes []process) [][]process {
	var parts [][]process
	var heard time.Time
	hosts, from := map[string]bool{}, 0
	for i, p := range processes {
		slack := slackAcross
		if p.run().HasOwnJob() || p.run().Launch != "" {
			slack = slackWithJob
		} else if len(hosts) == 1 && hosts[p.run().Host] {
			slack = slackSameHost
		}
		if i > 0 && p.run().Start.Sub(heard) > slack {
			parts, from = append(parts, processes[from:i]), i
			clear(hosts)
		}
		hosts[p.run().Host] = true
		for _, profile := range p {
			heard = slices.MaxFunc([]time.Time{heard, profile.Run.Start, profile.Phase.End}, time.Time.Compare)
		}
	}
	return append(parts, processes[from:])
}

// splitAtRepeats cuts between two lives of one rank, at the longest pause
// between starts: the ranks of a run leave MPI_Init close together.
func splitAtRepeats(processes []process) [][]process {
	pauseBefore := func(i int) time.Duration { return processes[i].run().Start.Sub(processes[i-1].run().Start) }
	var parts [][]process
	latest, from := make(map[int]int, len(processes)), 0
	for i, p := range processes {
		if earlier, found := latest[p.rank()]; found && earlier >= from {
			cut := i
			for j := i - 1; j > earlier; j-- {
				if pauseBefore(j) > pauseBefore(cut) {
					cut = j
				}
			}
			parts, from = append(parts, processes[from:cut]), cut
		}
		latest[p.rank()] = i
	}
	return append(parts, processes[from:])
}

func newRun(processes []process) *aggregate.Run {
	type phaseKey struct {
		index  int
		prefix string
	}
	first := processes[0].run()
	run := &aggregate.Run{Size: first.Size, Start: first.Start}
	for _, profiles := range group.By(slices.Concat(processes...), func(p aggregate.Profile) phaseKey {
		if p.Phase.Index == 0 {
			return phaseKey{} // each rank may have a GOMON_OUTPUT of its own
		}
		return phaseKey{p.Phase.Index, p.Phase.Prefix}
	}) {
		header := slices.MinFunc(profiles, func(a, b aggregate.Profile) int { return cmp.Compare(a.Rank, b.Rank) }).Phase
		run.Add(&aggregate.Phase{Index: header.Index, Whole: header.Index == 0, Prefix: header.Prefix, Profiles: profiles})
	}
	return run
}
