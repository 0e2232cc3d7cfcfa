package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"gomon/aggregate"
	"gomon/workloads/launch"
)

// The peers' settings. PARTS is the number of nodes.
var (
	metisCommands  = []string{"gpmetis -ptype=kway -ufactor=1 graph PARTS", "gpmetis -ptype=rb -ufactor=1 graph PARTS"}
	scotchCommands = []string{"scotch_gpart PARTS graph map -b0 -cbq -Cd", "scotch_gpart PARTS graph map -b0.01 -cq -Cd"}
)

// problem is a job that fills nodes of one size.
type problem struct {
	job
	matrix      *aggregate.Matrix
	monagg, dir string
}

func (p problem) nodes() int { return p.ranks / p.perNode }

// share is the part of the bytes that leaves the nodes, measured alike for every tool.
func (p problem) share(nodeOf []int) float64 {
	all := p.matrix.Within(make([]int, p.ranks)).Bytes
	return all.Beyond(p.matrix.Within(nodeOf).Bytes).Float() / max(1, all.Float())
}

// place returns what monagg place writes in a format.
func (p problem) place(ctx context.Context, format string) ([]byte, error) {
	out, err := launch.Command{Args: []string{p.monagg, "place", "--view", aggregate.ViewNames[p.view],
		"--ranks-per-node", strconv.Itoa(p.perNode), "--format", format, filepath.Join(p.dir, "output")}}.Succeed(ctx)
	return []byte(out.Stdout), err
}

// own measures monagg's placement.
func (p problem) own(ctx context.Context) (result, error) {
	var plan struct {
		Block     struct{ Share float64 }
		Placement []struct{ Node int }
	}
	start := time.Now()
	text, err := p.place(ctx, "json")
	elapsed := time.Since(start)
	if err := cmp.Or(err, json.Unmarshal(text, &plan)); err != nil {
		return result{}, err
	}
	var nodeOf []int
	for _, seat := range plan.Placement {
		nodeOf = append(nodeOf, seat.Node)
	}
	return result{block: plan.Block.Share, ours: p.share(nodeOf), elapsed: elapsed}, nil
}

// peer runs each command on the graph that monagg exports in a format, and returns the lowest share.
func (p problem) peer(ctx context.Context, format string, commands []string) (float64, error) {
	graph, err := p.place(ctx, format)
	if err := cmp.Or(err, os.WriteFile(filepath.Join(p.dir, "graph"), graph, 0o666)); err != nil {
		return 0, err
	}
	best := math.Inf(1)
	for _, command := range commands {
		args := strings.Fields(strings.ReplaceAll(command, "PARTS", strconv.Itoa(p.nodes())))
		if _, err := (launch.Command{Args: args, Dir: p.dir}).Succeed(ctx); err != nil {
			return 0, err
		}
		nodeOf, err := p.readParts(format == "metis")
		if err != nil {
			return 0, fmt.Errorf("%s: %w", command, err)
		}
		p.balance(nodeOf)
		best = min(best, p.share(nodeOf))
	}
	return best, nil
}

// readParts reads METIS's list of parts, or Scotch's count and pairs of vertex and part.
func (p problem) readParts(metis bool) ([]int, error) {
	name := "map"
	if metis {
		name = fmt.Sprint("graph.part.", p.nodes())
	}
	text, err := os.ReadFile(filepath.Join(p.dir, name))
	if err != nil {
		return nil, err
	}
	in, nodeOf := bytes.NewReader(text), make([]int, p.ranks)
	if !metis {
		_, err = fmt.Fscan(in, new(int))
	}
	for i := 0; i < p.ranks && err == nil; i++ {
		vertex, part := i, 0
		if metis {
			_, err = fmt.Fscan(in, &part)
		} else {
			_, err = fmt.Fscan(in, &vertex, &part)
		}
		nodeOf[vertex] = part
	}
	return nodeOf, err
}

// balance makes a peer's answer fit the nodes, by the cheapest move each time.
func (p problem) balance(nodeOf []int) {
	loads, partners := make([]int, p.nodes()), make([][]aggregate.Cell, len(nodeOf))
	for _, node := range nodeOf {
		loads[node]++
	}
	for c := range p.matrix.Cells() {
		if c.Src != c.Dst {
			partners[c.Src], partners[c.Dst] = append(partners[c.Src], c), append(partners[c.Dst], c)
		}
	}
	pull := make([]float64, p.nodes())
	for slices.Max(loads) > p.perNode {
		mover, target, best := 0, 0, math.Inf(-1)
		for rank, from := range nodeOf {
			if loads[from] <= p.perNode {
				continue
			}
			clear(pull)
			for _, c := range partners[rank] {
				pull[nodeOf[c.Src+c.Dst-rank]] += float64(c.Bytes)
			}
			for to, load := range loads {
				if gain := pull[to] - pull[from]; load < p.perNode && gain > best {
					mover, target, best = rank, to, gain
				}
			}
		}
		loads[nodeOf[mover]]--
		loads[target]++
		nodeOf[mover] = target
	}
}
