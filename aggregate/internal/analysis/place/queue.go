package place

// queue is a heap of vertices, the largest gain first. Among equals the latest
// to change comes first, which keeps a run of moves in one neighbourhood.
// container/heap would cost an interface call for each comparison.
type queue struct {
	entries []entry
	at      []int // by vertex: its position, or -1
	clock   int32
}

type entry struct {
	gain          int64
	stamp, vertex int32
}

func (e entry) before(other entry) bool {
	return e.gain > other.gain || e.gain == other.gain && e.stamp > other.stamp
}

func (q *queue) reset() {
	for _, e := range q.entries {
		q.at[e.vertex] = -1
	}
	q.entries, q.clock = q.entries[:0], 0
}

// set adds a vertex, or changes its gain.
func (q *queue) set(v int, gain int64) {
	if q.at[v] < 0 {
		q.at[v] = len(q.entries)
		q.entries = append(q.entries, entry{})
	}
	q.clock++
	q.settle(q.at[v], entry{gain, q.clock, int32(v)})
}

func (q *queue) pop() int {
	top, last := q.entries[0], q.entries[len(q.entries)-1]
	if q.entries = q.entries[:len(q.entries)-1]; len(q.entries) > 0 {
		q.settle(0, last)
	}
	q.at[top.vertex] = -1
	return int(top.vertex)
}

// settle stores e, moving up or down from the free position i.
func (q *queue) settle(i int, e entry) {
	for i > 0 && e.before(q.entries[(i-1)/2]) {
		q.put(i, q.entries[(i-1)/2])
		i = (i - 1) / 2
	}
	for child := 2*i + 1; child < len(q.entries); child = 2*i + 1 {
		if child+1 < len(q.entries) && q.entries[child+1].before(q.entries[child]) {
			child++
		}
		if !q.entries[child].before(e) {
			break
		}
		q.put(i, q.entries[child])
		i = child
	}
	q.put(i, e)
}

func (q *queue) put(i int, e entry) { q.entries[i], q.at[e.vertex] = e, i }
