package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// Garbage, in percent of the live heap.
const (
	usualPercent   = 50  // a large run's profiles stay in memory, and by default as much again would be garbage
	readingPercent = 100 // most of what is read stays, so a collection finds little
	summingPercent = 10  // memory peaks in the sums, which leave a core free to collect
)

// leastGarbage spares the summary of a small run all collections.
const leastGarbage = 112 << 20

// collector paces Go's garbage collector through a summary.
type collector struct{ percent atomic.Int32 }

// Reading lets the heap grow.
func (c *collector) Reading() {
	c.percent.Store(readingPercent)
	c.pace()
}

// Summing holds it close to what is live, from the next collection on.
func (c *collector) Summing() {
	if c.percent.Store(summingPercent); liveBytes() > 2*leastGarbage {
		debug.FreeOSMemory() // the gaps between the profiles are too small for the lists of the sums
	}
}

// pace sets the room for garbage, now and after each collection.
func (c *collector) pace() {
	const leastHeap = 4 << 20 // the runtime reckons with no less
	debug.SetGCPercent(max(int(c.percent.Load()), int(100*leastGarbage/max(liveBytes(), leastHeap))))
	runtime.AddCleanup(new(*int), (*collector).pace, c)
}

func liveBytes() uint64 {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	return live[0].Value.Uint64()
}
