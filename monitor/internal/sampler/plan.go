package sampler

import (
	"math/bits"
	"time"
)

// The budget of a host. A sample costs its thread some 25 µs in a virtual machine, and the keeper half of that.
const (
	maxThreadRate, maxHostRate = 70, 1200 // samples a second
	ringBytes                  = 8 << 20  // in all; rings count as locked memory
	smallestRing, largestRing  = 32 << 10, 2 << 20
	maxThreads                 = 1024
)

// A long phase is sampled up to maxSlowing times less often, as far as each busy thread still has enoughSamples.
const enoughSamples, maxSlowing = 2000, 4

// plan is how each thread is sampled.
type plan struct {
	period      time.Duration
	ring, stack int // bytes
}

// planFor changes only when the number of threads doubles, since each change opens all timers anew.
func planFor(threads int) plan {
	threads = 1 << bits.Len(uint(max(threads, 1)-1))
	p := plan{time.Second / maxThreadRate, min(max(ringBytes/threads, smallestRing), largestRing), 16<<10 - recordOverhead}
	if threads > ringBytes/largestRing {
		p.stack = 8<<10 - recordOverhead
	}
	// An odd period keeps out of step with a program's own timers.
	p.period = max(p.period, time.Second*time.Duration(threads)/maxHostRate).Round(10*time.Microsecond) + 370*time.Microsecond
	return p
}

// after is the plan for a phase that has lasted so long. Its period changes only by doubling.
func (p plan) after(age time.Duration) plan {
	for longest := maxSlowing * p.period; p.period < longest && age >= 2*p.period*enoughSamples; {
		p.period *= 2
	}
	return p
}

// fillTime is how long a ring may be left alone.
func (p plan) fillTime() time.Duration {
	return p.period * time.Duration(p.ring/(p.stack+recordOverhead)) * 4 / 5
}
