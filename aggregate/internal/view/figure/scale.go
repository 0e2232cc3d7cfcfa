package figure

import (
	"math"
	"strconv"

	"gomon/aggregate"
)

// scale maps values to the palette. With no traffic, least is above most.
type scale struct {
	Options
	least, most float64
}

func scaleOf(cells []aggregate.Total, o Options) scale {
	s := scale{o, math.Inf(1), 0}
	for _, t := range cells {
		if !t.IsZero() {
			s.least, s.most = min(s.least, o.Metric.Of(t)), max(s.most, o.Metric.Of(t))
		}
	}
	if o.Linear && s.most > 0 {
		s.least = 0
	}
	return s
}

func (s scale) fraction(value float64) float64 {
	// Log1p, because empty messages have no logarithm. Large values that differ can have the same.
	low, high := math.Log1p(s.least), math.Log1p(s.most)
	switch {
	case low == high:
		return 1
	case s.Linear:
		return value / s.most
	}
	return (math.Log1p(value) - low) / (high - low)
}

// base returns the ratio from one unit to the next.
func (s scale) base() float64 {
	return ladders[s.Metric].base
}

// ladder is the units of a metric, from the smallest.
type ladder struct {
	base  float64
	units []string
}

var (
	binary  = ladder{1024, []string{" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB", " ZiB"}}
	ladders = [...]ladder{
		aggregate.Bytes: binary,
		aggregate.Msgs:  {1000, []string{"", " k", " M", " G", " T", " P", " E", " Z"}},
		aggregate.Avg:   binary,
		aggregate.Wait:  {1000, []string{" ns", " µs", " ms", " s", " ks", " Ms", " Gs"}},
	}
)

// ticks returns both ends, and round values between that are not too near another.
func (s scale) ticks() []float64 {
	const gap = 0.07
	values := []float64{s.least}
	offer := func(value float64) {
		if f := s.fraction(value); value > s.least && f-s.fraction(values[len(values)-1]) >= gap && f <= 1-gap {
			values = append(values, value)
		}
	}
	if s.Linear {
		unit := math.Pow(s.base(), max(0, math.Floor(math.Log(s.most)/math.Log(s.base()))))
		step := unit * math.Pow(10, math.Floor(math.Log10(s.most/unit/5)))
		for _, factor := range []float64{2, 2.5, 2} {
			if s.most/step > 8 {
				step *= factor
			}
		}
		for value := max(1, step); value < s.most; value += max(1, step) {
			offer(value)
		}
		return append(values, s.most)
	}
	multiples := []float64{1, 10, 100}
	if s.most < 100*s.least {
		multiples = []float64{1, 2, 5, 10, 20, 50, 100, 200, 500}
	}
	for unit := 1.0; unit < s.most; unit *= s.base() {
		for _, multiple := range multiples {
			offer(unit * multiple)
		}
	}
	return append(values, s.most)
}

func (s scale) label(value float64) string {
	units := ladders[s.Metric].units
	for ; value >= s.base() && len(units) > 1; units = units[1:] {
		value /= s.base()
	}
	if value >= 999.5 {
		return strconv.FormatFloat(value, 'f', 0, 64) + units[0]
	}
	return strconv.FormatFloat(value, 'g', 3, 64) + units[0]
}
