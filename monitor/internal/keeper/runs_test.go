package keeper

import (
	"slices"
	"testing"
	"time"
)

func TestRunsWithOneIDStayApart(t *testing.T) {
	type joiner struct {
		rank, launcher int
		start          time.Duration
	}
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		joiners []joiner
		want    []int
	}{
		"one run":                     {[]joiner{{1, 7, 0}, {0, 7, ms}, {2, 7, 2 * ms}}, []int{0, 0, 0}},
		"two launchers at once":       {[]joiner{{0, 7, 0}, {1, 8, 0}, {1, 7, 0}, {0, 8, 0}}, []int{0, 1, 0, 1}},
		"one daemon, a moment apart":  {[]joiner{{0, 7, 0}, {0, 7, 200 * ms}, {1, 7, 201 * ms}, {1, 7, ms}}, []int{0, 1, 1, 0}},
		"other ranks, but much later": {[]joiner{{0, 7, 0}, {1, 7, time.Hour}}, []int{0, 1}},
	} {
		k := &keeper{hosts: map[hostKey]*host{}}
		var got []int
		for pid, j := range c.joiners {
			m := &member{process: process{int64(j.rank), int64(pid), int64(j.start)}, launcher: j.launcher}
			key := k.keyOfRun(hostKey{spoolFolder: "spool"}, m)
			if k.hosts[key] == nil {
				k.hosts[key] = &host{members: map[process]*member{}}
			}
			k.hosts[key].members[m.process], got = m, append(got, key.run)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: the ranks go to the runs %v, want %v", name, got, c.want)
		}
	}
}
