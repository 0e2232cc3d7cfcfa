package aggregate

import "gomon/aggregate/internal/units"

// Estimate is a time in seconds, and how far it may be off.
type Estimate struct {
	Seconds float64 `json:"seconds"`
	Margin  float64 `json:"margin"`
	Bias    float64 `json:"-"` // how much further an older timer may have put it off
	Limit   float64 `json:"-"` // the most that it can be
}

// Estimated returns an estimate that keeps within its limit.
func Estimated(seconds, margin, bias, limit float64) Estimate {
	seconds, margin = bounded(seconds, margin, limit)
	return Estimate{seconds, margin, bias, limit}
}

// Plus returns the sum of two parts of one time.
func (e Estimate) Plus(other Estimate) Estimate {
	return Estimated(e.Seconds+other.Seconds, e.Margin+other.Margin, e.Bias+other.Bias, max(e.Limit, other.Limit))
}

// String shows the margin, if there is one.
func (e Estimate) String() string { return units.TimeWithin(e.Seconds*1e9, e.Margin*1e9, e.Limit*1e9) }

// bounded cuts an estimated time down to a limit, and its margin to what reaches both 0 and the limit.
func bounded[T ~int64 | ~float64](estimate, margin, limit T) (T, T) {
	estimate = min(estimate, limit)
	return estimate, min(margin, max(estimate, limit-estimate))
}
