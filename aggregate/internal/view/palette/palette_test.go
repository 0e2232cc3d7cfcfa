package palette

import (
	"math"
	"testing"
)

// cieLightness is L* from 0 to 100, a measure that the scale is not built on.
func cieLightness(fraction float64) float64 {
	linear := func(v uint8) float64 { return math.Pow((float64(v)/255+0.055)/1.055, 2.4) }
	c := At(fraction)
	return 116*math.Cbrt(0.2126*linear(c.R)+0.7152*linear(c.G)+0.0722*linear(c.B)) - 16
}

func TestLightnessFallsEvenly(t *testing.T) {
	const steps = 10
	even := (cieLightness(0) - cieLightness(1)) / steps
	for i := range steps {
		if step := cieLightness(float64(i)/steps) - cieLightness(float64(i+1)/steps); math.Abs(step/even-1) > 0.2 {
			t.Errorf("step %d darkens by %.1f, and the mean is %.1f", i, step, even)
		}
	}
	if least := At(0); least.B > 180 {
		t.Errorf("the least value, %v, is hard to tell from white", least)
	}
}
