package aggregate

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"gomon/monitor/counters"
	"gomon/monitor/hostfile"
	"gomon/monitor/prof"
)

// Publication is a host's state as its keeper last wrote it to the output folder.
type Publication struct {
	Host string
	// Age is by the reader's clock against the file system's. The profiles' own
	// times are by the host's clock, and their durations do not include it.
	Age time.Duration
	// Silent is set if the next is overdue: the host or its keeper is dead or cut off.
	Silent bool
}

// Current returns the ranks that have a counter file or a host file at paths, each
// a folder or a file. It reads no profiles, and goes on past what is damaged.
func Current(paths []string) ([]Profile, []error) {
	var profiles []Profile
	local, errs := counters.ReadAll(slices.DeleteFunc(slices.Clone(paths), hostfile.IsName))
	for _, f := range local {
		profiles = append(profiles, observed(f))
	}
	hosts, hostErrs := hostfile.ReadAll(paths)
	for _, f := range hosts {
		profiles = append(profiles, published(f)...)
	}
	return dropOutdated(profiles), append(errs, hostErrs...)
}

func published(f *hostfile.File) []Profile {
	now := time.Now()
	from := &Publication{f.Profiles[0].Run.Host, f.Age(now), f.IsSilent(now)}
	profiles := make([]Profile, len(f.Profiles))
	for i, p := range f.Profiles {
		profiles[i] = Profile{Profile: p, File: f.Path, Live: !from.Silent && f.WasRunning(p), Published: from}
	}
	return profiles
}

// observed adds to a counter file the condition of its rank, if that runs on this host.
func observed(f *counters.File) Profile {
	if f.Live && f.State != nil {
		// In a container the rank has another process id, so see that this one maps the
		// file. That would wait for a process in disk sleep.
		host, _ := os.Hostname()
		condition := hostfile.ConditionOf(f.Run.PID)
		if condition == prof.DiskSleep && host == f.Run.Host || condition != prof.DiskSleep && mapsFile(f.Run.PID, f.Path) {
			f.State.Condition = condition
		}
	}
	return Profile{Profile: f.Profile, File: f.Path, Live: f.Live}
}

func mapsFile(pid int, path string) bool {
	info, err := os.Stat(path)
	mappings, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid)) // another user's is closed
	return err == nil && bytes.Contains(mappings, fmt.Appendf(nil, " %d ", info.Sys().(*syscall.Stat_t).Ino))
}

// dropOutdated leaves out what hosts published of ranks that have files as new.
func dropOutdated(profiles []Profile) []Profile {
	if !slices.ContainsFunc(profiles, func(p Profile) bool { return p.Published != nil }) {
		return profiles
	}
	best := map[prof.Process]Profile{}
	for _, p := range profiles {
		if other, found := best[p.Process()]; p.Phase.Index == 0 && (!found || p.isNewerThan(other)) {
			best[p.Process()] = p
		}
	}
	return slices.DeleteFunc(profiles, func(p Profile) bool {
		newest := best[p.Process()]
		if p.Phase.Index != 0 || p.Profile == newest.Profile || p.Published == nil && newest.Published == nil {
			return false
		}
		newest.LastedUntil(p.Phase.End)
		return true
	})
}

// isNewerThan compares two whole runs of a process.
func (p Profile) isNewerThan(other Profile) bool {
	switch {
	case p.CutShort() != other.CutShort():
		return other.CutShort()
	case p.Live && other.Live && (p.Published == nil) != (other.Published == nil):
		return p.Published == nil
	case p.Supersedes(other.Profile) || other.Supersedes(p.Profile):
		return p.Supersedes(other.Profile)
	}
	return other.Published != nil && (p.Published == nil || p.Phase.End.After(other.Phase.End))
}

// Publications returns the hosts whose files stand in for ranks that had not finished, the oldest first.
func (p *Phase) Publications() []Publication {
	var hosts []Publication
	seen := map[*Publication]bool{nil: true}
	for _, profile := range p.Profiles {
		if !seen[profile.Published] && profile.CutShort() {
			seen[profile.Published] = true
			hosts = append(hosts, *profile.Published)
		}
	}
	slices.SortStableFunc(hosts, func(a, b Publication) int { return cmp.Compare(b.Age, a.Age) })
	return hosts
}

// SilentHosts returns those of [Phase.Publications] that are silent.
func (p *Phase) SilentHosts() []Publication {
	return slices.DeleteFunc(p.Publications(), func(h Publication) bool { return !h.Silent })
}

// HostAges names hosts with their ages, abridged.
func HostAges(hosts []Publication) string {
	names := make([]string, len(hosts))
	for i, h := range hosts {
		names[i] = fmt.Sprintf("%s (%s)", h.Host, h.Age.Round(time.Second))
	}
	return Abridge(names)
}

func (p *Phase) ageWarnings() (warnings []string) {
	if hosts := p.Publications(); hosts != nil {
		ranks := p.ranksWhere(func(p Profile) bool { return p.Published != nil && p.CutShort() })
		warnings = append(warnings, fmt.Sprintf("the counts of %s are those that their hosts last published, up to %s ago",
			RankList(ranks), hosts[0].Age.Round(time.Second)))
	}
	if silent := p.SilentHosts(); len(silent) > 0 {
		warnings = append(warnings, "gone silent: "+HostAges(silent))
	}
	return warnings
}
