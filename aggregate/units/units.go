package units

import "fmt"

// InThrees puts commas between the thousands.
func InThrees(digits string) string {
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

var byteUnits = []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}

// Bytes writes a number of bytes with about three digits.
func Bytes(bytes float64) string {
	unit := 0
	for ; bytes >= 1024 && unit < len(byteUnits)-1; unit++ {
		bytes /= 1024
	}
	decimals := 0
	switch {
	case bytes == float64(int64(bytes)):
	case bytes < 9.995:
		decimals = 2
	case bytes < 99.95:
		decimals = 1
	}
	return fmt.Sprintf("%.*f %s", decimals, bytes, byteUnits[unit])
}

// Percent never rounds a part to nothing, or to the whole.
func Percent(share float64) string {
	switch {
	case share > 0 && share < 0.001:
		return "<0.1%"
	case share > 0.999 && share < 1:
		return ">99.9%"
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}
