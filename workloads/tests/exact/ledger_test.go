package exact

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gomon/monitor/prof"
)

// entry is a line of a ledger: a call, a feature that was used, or the next step.
type entry struct {
	Function, Variant, Kind, Class, Name string
	Members, Remote                      []int
	Messages                             []struct {
		Incoming bool
		Peer     int
		Bytes    uint64
	}
	Feature string
	Step    int
	Next    string
}

// readLedger reads as far as the rank wrote whole lines.
func readLedger(t *testing.T, dir string, rank int) []entry {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, fmt.Sprint("ledger.", rank)))
	if err != nil {
		t.Fatal(err)
	}
	var ledger []entry
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		var e entry
		switch err := decoder.Decode(&e); {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return ledger
		case err != nil:
			t.Fatalf("ledger of rank %d: %v", rank, err)
		}
		ledger = append(ledger, e)
	}
}

// accounts has every number in a rank's profile, each under a description.
type accounts map[string]uint64

func (a accounts) add(what string, size, count uint64) {
	a[what+": bytes"] += size
	a[what+": count"] += count
}

func commLabel(name string, members, remote []int) string {
	return fmt.Sprintf("%q %v %v", name, members, remote)
}

func labelOf(c *prof.Comm) string {
	return commLabel(c.Name, slices.Collect(c.Members.Ranks()), slices.Collect(c.Remote.Ranks()))
}

func flowLabel(comm, kind string, incoming bool, peer int) string {
	if incoming {
		return fmt.Sprintf("%s %s from %d", comm, kind, peer)
	}
	return fmt.Sprintf("%s %s to %d", comm, kind, peer)
}

func accountsOfLedger(ledger []entry) accounts {
	a := accounts{}
	for _, e := range ledger {
		if e.Function == "" || e.Kind != "coll" && len(e.Messages) == 0 {
			continue // no call, or one to MPI_PROC_NULL
		}
		comm := commLabel(e.Name, e.Members, e.Remote)
		var total uint64
		for _, m := range e.Messages {
			flow := flowLabel(comm, e.Kind, m.Incoming, m.Peer)
			a.add(flow, m.Bytes, 1)
			a[fmt.Sprint(flow, ": bucket ", bits.Len64(m.Bytes))]++
			total += m.Bytes
		}
		a.add(e.Function, total, 1)
		if e.Class != "" {
			a.add(comm+" "+e.Class, total, 1)
		}
	}
	return a
}

func accountsOfProfile(p *prof.Profile) accounts {
	a := accounts{}
	for _, f := range p.Flows {
		if f.Kind == prof.Internal {
			continue
		}
		for peer := range p.Peers(&f) {
			flow := flowLabel(labelOf(p.Comm(f.Comm)), f.Kind.String(), f.Dir == prof.In, peer)
			a.add(flow, f.Bytes, f.Msgs)
			for _, bin := range f.Sizes {
				a[fmt.Sprint(flow, ": bucket ", bin.Bucket)] += bin.Msgs
			}
		}
	}
	for _, c := range p.Comms {
		for class, v := range c.Classes {
			a.add(labelOf(&c)+" "+prof.Class(class).String(), v.Bytes, v.Msgs)
		}
	}
	for _, call := range p.Calls {
		a.add(call.Function, call.Bytes, call.Calls)
	}
	return a
}

// differences describes each number that is not as wanted.
func (a accounts) differences(want accounts) []string {
	both := maps.Clone(a)
	maps.Copy(both, want)
	var lines []string
	for _, what := range slices.Sorted(maps.Keys(both)) {
		if a[what] != want[what] {
			lines = append(lines, fmt.Sprintf("%s is %d, want %d", what, a[what], want[what]))
		}
	}
	return lines
}
