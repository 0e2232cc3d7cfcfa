package export

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"

	"gomon/aggregate"
	"gomon/aggregate/internal/group"
	"gomon/aggregate/internal/units"
)

// HostsCSV writes the pairs of hosts that have traffic.
func HostsCSV(out io.Writer, h *aggregate.Hosts) error {
	pairs, err := h.Pairs()
	if err != nil {
		return err
	}
	w := csv.NewWriter(out)
	_ = w.Write(headerOf(h.Matrix)) // Error reports it
	for _, p := range pairs {
		_ = w.Write(append([]string{Inert(h.List[p.Src].Name), Inert(h.List[p.Dst].Name)}, amountOf(h.Matrix, p.Total).fields()...))
	}
	w.Flush()
	return w.Error()
}

// Inert keeps a spreadsheet from taking text for a formula, and a terminal for commands.
func Inert(text string) string {
	if text = units.Printable(text); strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}

// HostsJSON writes the hosts, the share of traffic that leaves them, and their pairs.
func HostsJSON(out io.Writer, h *aggregate.Hosts) error {
	type host struct {
		Name  string `json:"name"`
		Ranks []int  `json:"ranks"`
	}
	type pair struct {
		Src string `json:"src"`
		Dst string `json:"dst"`
		amount
	}
	m := h.Matrix
	object := struct {
		jsonHead
		Hosts   []host             `json:"hosts"`
		OnNode  amount             `json:"on_node"`
		OffNode amount             `json:"off_node"`
		Unknown amount             `json:"unknown"`
		Share   map[string]float64 `json:"off_node_share"`
		Pairs   []pair             `json:"pairs"`
	}{
		jsonHead: headOf(m), OnNode: amountOf(m, h.OnNode), OffNode: amountOf(m, h.OffNode), Unknown: amountOf(m, h.Unknown),
		Share: map[string]float64{}, Pairs: []pair{},
	}
	for _, c := range columnsOf(m) {
		object.Share[c.name] = h.OffNodeShare(c.metric)
	}
	object.Hosts = group.Map(h.List, func(h aggregate.Host) host { return host{h.Name, slices.Collect(h.Ranks.Ranks())} })
	pairs, err := h.Pairs()
	if err != nil {
		return err
	}
	for _, p := range pairs {
		object.Pairs = append(object.Pairs, pair{h.List[p.Src].Name, h.List[p.Dst].Name, amountOf(m, p.Total)})
	}
	return JSON(out, object, "")
}
