package netpipe

import "slices"

// Sizes returns the message sizes of the curve, in the order of measurement.
func (o Options) Sizes() []int {
	var sizes []int
	if o.Step > 0 {
		for size := o.Lower; size <= o.Upper; size += o.Step {
			sizes = append(sizes, size)
		}
		return sizes
	}
	base := o.Lower
	if base == 1 { // has no half to step by
		sizes, base = []int{1}, 2
	}
	// The step starts at half the size, and doubles every second time.
	for i, first := 0, base/2; base <= o.Upper; i++ {
		step := first << (i / 2)
		if p := o.Perturbation; p > 0 && step > p+1 {
			sizes = append(sizes, base-p, base, base+p)
		} else {
			sizes = append(sizes, base)
		}
		base += step
	}
	return sizes
}

func (o Options) largest() int { return slices.Max(o.Sizes()) }
