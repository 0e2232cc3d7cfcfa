package palette

import (
	"image/color"
	"math"

	"gomon/aggregate"
)

// At returns the colour of a value from 0 to 1, from pale yellow through green
// and blue to dark purple. Perceived lightness falls evenly, so the scale also
// reads in grey and with colour blindness. No value is white: that is for none.
func At(fraction float64) color.RGBA {
	t := min(1, max(0, fraction))
	lightness, chroma, hue := 0.93-0.66*t, 0.125-0.045*math.Sin(math.Pi*t), (100+205*t)*math.Pi/180
	return fromOklab(lightness, chroma*math.Cos(hue), chroma*math.Sin(hue))
}

// fromOklab converts from Björn Ottosson's perceptual colour space to sRGB.
func fromOklab(lightness, a, b float64) color.RGBA {
	cube := func(x float64) float64 { return x * x * x }
	long := cube(lightness + 0.3963377774*a + 0.2158037573*b)
	medium := cube(lightness - 0.1055613458*a - 0.0638541728*b)
	short := cube(lightness - 0.0894841775*a - 1.2914855480*b)
	return color.RGBA{
		R: encode(4.0767416621*long - 3.3077115913*medium + 0.2309699292*short),
		G: encode(-1.2684380046*long + 2.6097574011*medium - 0.3413193965*short),
		B: encode(-0.0041960863*long - 0.7034186147*medium + 1.7076147010*short),
		A: math.MaxUint8,
	}
}

func encode(linear float64) uint8 {
	v := 12.92 * max(0, linear)
	if linear > 0.0031308 {
		v = 1.055*math.Pow(min(1, linear), 1/2.4) - 0.055
	}
	return uint8(math.Round(v * math.MaxUint8))
}

// Span is the range of the values in a picture. With no traffic, Least is above Most.
type Span struct{ Least, Most float64 }

// SpanOf leaves out empty cells.
func SpanOf(cells []aggregate.Total, metric aggregate.Metric) Span {
	s := Span{Least: math.Inf(1)}
	for _, t := range cells {
		if !t.IsZero() {
			s.Least, s.Most = min(s.Least, metric.Of(t)), max(s.Most, metric.Of(t))
		}
	}
	return s
}

// Log returns where a value lies on a logarithmic scale, from 0 to 1.
func (s Span) Log(value float64) float64 {
	// Log1p, because empty messages have no logarithm. Large values that differ can have the same.
	low, high := math.Log1p(s.Least), math.Log1p(s.Most)
	if low == high {
		return 1
	}
	return (math.Log1p(value) - low) / (high - low)
}
