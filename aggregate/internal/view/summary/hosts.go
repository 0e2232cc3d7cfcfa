package summary

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"

	"gomon/aggregate"
	"gomon/aggregate/internal/group"
	"gomon/aggregate/internal/units"
)

// Hosts returns the share of traffic that leaves a node, and then the matrix of
// the hosts as a grid if it is small, and otherwise its heaviest pairs.
func (s Style) Hosts(h *aggregate.Hosts) (string, error) {
	metric, of, messages := aggregate.Bytes, "bytes", fmt.Sprintf(" and %s of messages", units.Percent(h.OffNodeShare(aggregate.Msgs)))
	amount := func(t aggregate.Total) string { return s.bytes(t.Bytes) }
	if h.Matrix.Waits {
		metric, of, messages = aggregate.Wait, "the waiting", ""
		amount = func(t aggregate.Total) string { return t.Waited.String() }
	}
	text := fmt.Sprintf("Off node: %s of %s (%s of %s)%s (%s)\n", units.Percent(h.OffNodeShare(metric)), of,
		amount(h.OffNode), amount(h.Known), messages, scope(h.Matrix))
	if !h.Unknown.IsZero() {
		text += fmt.Sprintf("That leaves out %s to or from ranks whose host is unknown.\n", amount(h.Unknown))
	}
	if h.Implied() > maxImplied {
		return text + fmt.Sprintf("Collectives join up to %s of hosts, which are not ranked.\n", units.Counted(h.Implied(), "pair")), nil
	}
	pairs, err := h.Pairs()
	if err != nil {
		return "", err
	}
	if len(h.List) <= s.GridRanks {
		return s.hostGrid(h, pairs) + text, nil
	}
	return s.hostPairs(h, pairs) + text, nil
}

func hostName(h *aggregate.Hosts, i int) string { return units.Clip(h.List[i].Name, 64) }

func (s Style) hostGrid(h *aggregate.Hosts, pairs []aggregate.HostPair) string {
	header, rows := table.Row{"", "Ranks"}, make([]table.Row, len(h.List))
	for i, host := range h.List {
		header = append(header, hostName(h, i))
		rows[i] = table.Row{hostName(h, i), units.Clip(units.List(host.Ranks), 30)}
		empty := none
		if host.Name == aggregate.UnknownHost {
			empty = unknown
		}
		rows[i] = append(rows[i], slices.Repeat(table.Row{empty}, len(h.List))...)
	}
	for _, p := range pairs {
		rows[p.Src][2+p.Dst] = s.total(p.Total)
	}
	return s.Metric.Between("host", "host") + "\n" + Columns(header, rows, 2)
}

func (s Style) hostPairs(h *aggregate.Hosts, pairs []aggregate.HostPair) string {
	pairs = slices.DeleteFunc(pairs, func(p aggregate.HostPair) bool { return p.Src == p.Dst })
	if len(pairs) == 0 {
		return ""
	}
	top, _ := group.Top(slices.Values(pairs), s.Top, func(a, b aggregate.HostPair) int { return cmp.Compare(s.Metric.Of(a.Total), s.Metric.Of(b.Total)) })
	var rows []table.Row
	for _, p := range top {
		rows = append(rows, s.pairRow(hostName(h, p.Src), hostName(h, p.Dst), p.Total))
	}
	return fmt.Sprintf("Heaviest %d of %s of different hosts by %s\n", len(rows), units.Counted(len(pairs), "pair"), strings.ToLower(s.title())) +
		Columns(s.pairHeader(), rows, 2)
}

// hostsIfSeveral is the section of a summary that a job on one host goes without.
func (s Style) hostsIfSeveral(m *aggregate.Matrix) (string, error) {
	if m.Empty() || m.CheckBins("a list of hosts") != nil || !m.Phase.SeveralHosts() {
		return "", nil //nolint:nilerr // past a limit, the summary goes on without them
	}
	h, err := m.Hosts()
	if err != nil {
		return "", err
	}
	return s.Hosts(h)
}
