package figure

import (
	"math"
	"strconv"

	"gomon/aggregate"
	"gomon/aggregate/internal/view/palette"
)

// scale maps values to the palette.
type scale struct {
	Options
	palette.Span
}

func scaleOf(cells []aggregate.Total, o Options) scale {
	s := scale{o, palette.SpanOf(cells, o.Metric)}
	if o.Linear && s.Most > 0 {
		s.Least = 0
	}
	return s
}

func (s scale) fraction(value float64) float64 {
	if s.Linear && s.Most > 0 {
		return value / s.Most
	}
	return s.Log(value)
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
	values := []float64{s.Least}
	offer := func(value float64) {
		if f := s.fraction(value); value > s.Least && f-s.fraction(values[len(values)-1]) >= gap && f <= 1-gap {
			values = append(values, value)
		}
	}
	if s.Linear {
		unit := math.Pow(s.base(), max(0, math.Floor(math.Log(s.Most)/math.Log(s.base()))))
		step := unit * math.Pow(10, math.Floor(math.Log10(s.Most/unit/5)))
		for _, factor := range []float64{2, 2.5, 2} {
			if s.Most/step > 8 {
				step *= factor
			}
		}
		for value := max(1, step); value < s.Most; value += max(1, step) {
			offer(value)
		}
		return append(values, s.Most)
	}
	multiples := []float64{1, 10, 100}
	if s.Most < 100*s.Least {
		multiples = []float64{1, 2, 5, 10, 20, 50, 100, 200, 500}
	}
	for unit := 1.0; unit < s.Most; unit *= s.base() {
		for _, multiple := range multiples {
			offer(unit * multiple)
		}
	}
	return append(values, s.Most)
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
