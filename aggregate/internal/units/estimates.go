package units

import "math"

// Unknown stands for an estimate whose range covers more than half of all possible values.
const Unknown = "unknown"

// TimeWithin writes nanoseconds and their margin, with no more digits than that allows. The time
// cannot exceed limit. Where ± would reach below 0 or above limit, the result is a range, or [Unknown].
func TimeWithin(ns, margin, limit float64) string {
	if ns = min(max(ns, 0), limit); margin == 0 || limit == 0 {
		return Time(ns)
	}
	unit := timeUnit(min(max(ns, margin), limit))
	return within(ns/unit.ns, margin/unit.ns, limit/unit.ns, " "+unit.name)
}

// PercentWithin does so for a share, from 0 to 1.
func PercentWithin(share, margin float64) string {
	if share = min(max(share, 0), 1); margin == 0 {
		return Percent(share)
	}
	return within(100*share, max(100*margin, 0.1), 100, "%")
}

// within rounds the margin up to one digit, and the value to the same place, or to three digits if those are fewer.
func within(value, margin, limit float64, unit string) string {
	low, high := max(0, value-margin), min(limit, value+margin)
	if high-low > limit/2 {
		return Unknown
	}
	const slack = 1e-9 // for the error of the divisions
	place := math.Floor(math.Log10(max(margin, value/100)))
	step := math.Pow(10, place)
	write := func(steps float64) string { return fixed(steps*step, max(0, -int(place))) }
	middle, reach, room := math.Round(value/step), math.Ceil(margin/step-slack), limit/step+slack
	if reach <= middle && middle+reach <= room {
		return write(middle) + " ± " + write(reach) + unit
	}
	from, to := write(math.Floor(low/step+slack)), math.Ceil(high/step-slack)
	if to > room {
		return from + "–" + threeDigits(limit) + unit
	}
	return from + "–" + write(to) + unit
}
