package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// A large run's profiles stay in memory, and by Go's default as much again would be garbage.
const (
	readingPercent = 50
	summingPercent = 10 // memory peaks in the sums, which leave a core free to collect
	// leastGarbage keeps the profiles of a small run from being marked again and again as they are read.
	leastGarbage = 128 << 20
	mostPercent  = 800 // beside a tiny heap, such as that of top
)

// collector paces Go's garbage collector.
type collector struct {
	sync.Mutex
	percent int
}

func startCollector() *collector {
	c := &collector{percent: readingPercent}
	c.pace()
	return c
}

// pace sets the room for garbage, now and after each collection.
func (c *collector) pace() {
	c.Lock()
	defer c.Unlock()
	debug.SetGCPercent(max(c.percent, int(min(100*leastGarbage/max(liveBytes(), 1), mostPercent))))
	runtime.AddCleanup(new(*int), (*collector).pace, c)
}

// Tighten is for when the profiles have been read. It takes effect with the next collection.
func (c *collector) Tighten() {
	c.Lock()
	c.percent = summingPercent
	c.Unlock()
	if liveBytes() > 2*leastGarbage {
		debug.FreeOSMemory() // the gaps between the profiles are too small for the lists of the sums
	}
}

func liveBytes() uint64 {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	return live[0].Value.Uint64()
}
