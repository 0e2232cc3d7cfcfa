// Package netpipe measures the signature curve of the link between two ranks:
// the time of a message against its size, over NetPIPE's sizes and in its modes.
// Only Run needs the build tag "mpi".
package netpipe

import (
	"errors"
	"fmt"
)

// Ranks is the size of the world that the workload needs.
const Ranks = 2

// Limits.
const (
	MaxBytes  = 1 << 30       // of a bound on the size
	MaxOffset = pageBytes - 1 // of a buffer from the start of its page
	MaxSizes  = 100_000       // in a curve
)

// Options describe a run. Both ranks must have the same.
type Options struct {
	Lower, Upper int // bounds on the size before it is perturbed
	Perturbation int
	Step         int // between sizes; 0 makes them grow geometrically

	Trials      int
	Repeats     int // rounds in a trial; 0 fits them to TrialMillis
	TrialMillis int // what an adaptive trial aims to last

	Stream        bool // rank 0 sends, and nothing comes back
	Bidirectional bool // both ranks send at once

	Prepost     bool // post each receive before its message can be sent
	Burst       bool // post all of a trial's receives before it starts
	Synchronous bool
	AnySource   bool

	Put, Get bool // one-sided operations in place of sends
	NoFence  bool // complete them with flushes, under a shared lock

	Integrity                 bool // compare every byte that arrives
	Cold                      bool // take buffers that have left the cache
	SendOffset, ReceiveOffset int  // from the start of a page
}

// Defaults returns the options of a plain ping-pong curve. Of many short trials,
// some escape the scheduler; a few long ones do not.
func Defaults() Options {
	return Options{Lower: 1, Upper: 8 << 20, Perturbation: 3, Trials: 20, TrialMillis: 2}
}

// Validate refuses options that do not go together, by their names on the
// command line. Each number is taken to be within its own range.
func (o Options) Validate() error {
	switch {
	case o.Lower > o.Upper:
		return fmt.Errorf("--min-bytes is %d, but --max-bytes is only %d", o.Lower, o.Upper)
	case o.Step > 0 && (o.Upper-o.Lower)/o.Step >= MaxSizes:
		return fmt.Errorf("--step %d gives more than %d sizes; raise it, or narrow the bounds", o.Step, MaxSizes)
	case o.Stream && o.Bidirectional:
		return errors.New("--stream sends one way and --bidirectional both; choose one")
	case o.Put && o.Get:
		return errors.New("choose one of --put and --get")
	case o.NoFence && !o.oneSided():
		return errors.New("--no-fence needs --put or --get")
	case o.oneSided() && (o.Prepost || o.Burst || o.Synchronous || o.AnySource):
		return errors.New("--prepost, --burst, --synchronous and --any-source are for sends, not for --put or --get")
	case o.Prepost && o.Burst:
		return errors.New("--prepost posts one receive at a time and --burst all at once; choose one")
	}
	if size := o.largest(); o.slotPerRound() && o.Repeats > o.slotsIn(maxAreaBytes, size) {
		return fmt.Errorf("--burst and --integrity give each message its own buffer, so at %d bytes --iterations can be at most %d",
			size, o.slotsIn(maxAreaBytes, size))
	}
	return nil
}

func (o Options) oneSided() bool { return o.Put || o.Get }

// oneWay reports whether data flows only from rank 0 to rank 1. Without a fence
// nothing tells a rank that it has been read, so gets cannot take turns.
func (o Options) oneWay() bool { return o.Stream || o.Get && o.NoFence && !o.Bidirectional }

// pingPong reports whether the ranks take turns.
func (o Options) pingPong() bool { return !o.oneWay() && !o.Bidirectional }

// polled reports whether a rank learns of a message by watching its last byte.
func (o Options) polled() bool { return o.Put && o.NoFence && o.pingPong() }
