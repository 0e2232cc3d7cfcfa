package units

import "testing"

func TestTimesHaveNoMoreDigitsThanTheirMargins(t *testing.T) {
	for _, c := range [][2]string{
		{Time(0), "0 s"},
		{Time(12), "12 ns"},
		{Time(999_700), "1.00 ms"},
		{Time(12_345e9), "12,345 s"},
		{TimeWithin(1.2345e9, 0, 9e9), "1.23 s"},
		{TimeWithin(1.2345e9, 0.21e9, 9e9), "1.2 ± 0.3 s"},
		{TimeWithin(734e6, 17e6, 9e9), "730 ± 20 ms"},
		{TimeWithin(0, 12e6, 9e9), "0–20 ms"},
		{TimeWithin(0, 48e6, 14e6), Unknown},
		{TimeWithin(13e6, 2e6, 14.2e6), "11–14.2 ms"},
		{TimeWithin(15e6, 0, 14.2e6), "14.2 ms"},
		{PercentWithin(1, 2), Unknown},
		{PercentWithin(0.99, 0.03), "96–100%"},
		{PercentWithin(0.004, 0.012), "0–2%"},
		{PercentWithin(0.97, 0.03), "97 ± 3%"},
		{PercentWithin(0.7432, 0.013), "74 ± 2%"},
		{PercentWithin(0.7432, 0.00001), "74.3 ± 0.1%"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
