package hang

// graph lists the nodes that each node points to.
type graph [][]int

// reach marks all that can be reached from the marked nodes.
func (g graph) reach(marked []bool) {
	var queue []int
	for node, is := range marked {
		if is {
			queue = append(queue, node)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, next := range g[queue[0]] {
			if !marked[next] {
				marked[next], queue = true, append(queue, next)
			}
		}
	}
}

func (g graph) reversed() graph {
	back := make(graph, len(g))
	for node, targets := range g {
		for _, next := range targets {
			back[next] = append(back[next], node)
		}
	}
	return back
}

// sinks returns the strongly connected components that the starts lead to, and
// that nothing leads out of. It is Tarjan's algorithm.
func (g graph) sinks(starts []int) (sinks [][]int) {
	order, low := make([]int, len(g)), make([]int, len(g))
	done, leaks := make([]bool, len(g)), make([]bool, len(g))
	var stack []int
	var visit func(int)
	visited := 0
	visit = func(node int) {
		visited++
		order[node], low[node] = visited, visited
		base := len(stack)
		stack = append(stack, node)
		for _, next := range g[node] {
			if order[next] == 0 {
				visit(next)
			}
			if done[next] {
				leaks[node] = true
			} else {
				low[node] = min(low[node], low[next])
			}
		}
		if low[node] < order[node] {
			return
		}
		sink := true
		for _, member := range stack[base:] {
			done[member], sink = true, sink && !leaks[member]
		}
		if sink {
			sinks = append(sinks, append([]int(nil), stack[base:]...))
		}
		stack = stack[:base]
	}
	for _, start := range starts {
		if order[start] == 0 {
			visit(start)
		}
	}
	return sinks
}
