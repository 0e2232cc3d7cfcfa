package main

import (
	"fmt"
	"slices"
	"strings"
)

// plot draws, as SVG, what the two monitors add to the calls of one rank.
func plot(results []result) string {
	const left, room, rowHeight, barHeight = 230, 380, 50, 18
	results = slices.DeleteFunc(slices.Clone(results), func(r result) bool {
		return r.added[ompiMonitor] == nil || !slices.Contains([]string{"message", "rotation", "put", "allreduce"}, r.probe)
	})
	longest := 1.0
	for _, r := range results {
		longest = max(longest, r.added[ompiMonitor].Percentile(75), r.added[gomon].Percentile(75))
	}
	x := func(ns float64) float64 { return left + room*max(0, ns)/longest }

	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="760" height="%d" font-family="sans-serif" font-size="13">`+"\n"+
		`<rect width="100%%" height="100%%" fill="white"/>`+"\n"+
		`<text x="%d" y="22" font-weight="bold">Time added to a call: median and quartiles</text>`+"\n", 44+rowHeight*len(results), left)
	for row, r := range results {
		top := 40 + row*rowHeight
		fmt.Fprintf(&b, `<text x="%d" y="%d" text-anchor="end">%s</text>`+"\n", left-10, top+barHeight+4, strings.TrimSuffix(r.title, ", ns"))
		for i, monitor := range []string{ompiMonitor, gomon} {
			added, y := r.added[monitor], top+i*(barHeight+2)
			median, low, high := added.Percentile(50), added.Percentile(25), added.Percentile(75)
			fmt.Fprintf(&b, `<rect x="%d" y="%d" width="%.1f" height="%d" fill="%s"/>`, left, y, x(median)-left, barHeight, []string{"#b8b8b8", "#2f9c8f"}[i])
			fmt.Fprintf(&b, `<path d="M%.1f %dH%.1f" stroke="black"/>`, x(low), y+barHeight/2, x(high))
			fmt.Fprintf(&b, `<text x="%.1f" y="%d">%.1f ns, %s</text>`+"\n", x(high)+6, y+barHeight-4, median, monitor)
		}
	}
	return b.String() + "</svg>\n"
}
