package netpipe

import "math"

const (
	// probeRepeats is the length of the trials that precede an adaptive curve, to
	// open the connection and to guess the time of the first size.
	probeRepeats = 16
	maxRepeats   = 1 << 24
	// stopSeconds ends an adaptive curve once a message takes longer.
	stopSeconds = 1.0
)

// Point is the measurement of one size. Times are seconds per message: half a
// round trip in a ping-pong, and else a whole round.
type Point struct {
	Bytes, Repeats int
	Best, Mean     float64 // over the trials
	Variance       float64 // of the trials' times
	User, System   float64 // mean CPU time
}

// Moved returns the bytes that cross the link in the time of a point.
func (o Options) Moved(p Point) int {
	if o.Bidirectional {
		return 2 * p.Bytes
	}
	return p.Bytes
}

// timing is the seconds that a trial took, the same on both ranks.
type timing struct{ wall, user, system float64 }

// trialFunc runs so many rounds with messages of a size.
type trialFunc func(size, repeats int) (timing, error)

// trace measures the curve, and reports each point as soon as it has it.
func (o Options) trace(trial trialFunc, report func(Point) error) error {
	sizes := o.Sizes()
	var last Point
	var err error
	if o.Repeats == 0 {
		probe := o.probe()
		if last, err = o.measure(trial, probe.Bytes, probe.Repeats); err != nil {
			return err
		}
	}
	for _, size := range sizes {
		if last, err = o.measure(trial, size, o.repeatsAfter(last, size)); err != nil {
			return err
		}
		if err := report(last); err != nil {
			return err
		}
		if o.Repeats == 0 && last.Best > stopSeconds {
			break
		}
	}
	return nil
}

func (o Options) probe() Point {
	size := o.Sizes()[0]
	return Point{Bytes: size, Repeats: min(probeRepeats, o.slotsIn(adaptiveAreaBytes, size))}
}

// repeatsAfter chooses the repeats of a size from the point before it. Time
// grows no faster than size, bar a change of protocol, so a trial seldom overruns.
func (o Options) repeatsAfter(last Point, size int) int {
	if o.Repeats > 0 {
		return o.Repeats
	}
	limit := maxRepeats
	if o.slotPerRound() {
		limit = o.slotsIn(adaptiveAreaBytes, size)
	}
	round := last.Best * o.legs() * max(1, float64(size)/float64(last.Bytes))
	return int(max(1, min(math.Round(float64(o.TrialMillis)/1e3/round), float64(limit))))
}

// legs returns the messages of a round that follow one another.
func (o Options) legs() float64 {
	if o.pingPong() {
		return 2
	}
	return 1
}

func (o Options) measure(trial trialFunc, size, repeats int) (Point, error) {
	p := Point{Bytes: size, Repeats: repeats, Best: math.Inf(1)}
	messages, trials := o.legs()*float64(repeats), float64(o.Trials)
	for i := range o.Trials {
		t, err := trial(size, repeats)
		if err != nil {
			return p, err
		}
		// A trial too short for the clock must not give an infinite rate.
		seconds := max(t.wall, 1e-9) / messages
		p.Best = min(p.Best, seconds)
		// Welford's update, which loses nothing to cancellation.
		deviation := seconds - p.Mean
		p.Mean += deviation / float64(i+1)
		p.Variance += deviation * (seconds - p.Mean) / trials
		p.User += t.user / messages / trials
		p.System += t.system / messages / trials
	}
	return p, nil
}
