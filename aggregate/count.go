package aggregate

import (
	"cmp"
	"math/big"
	"math/bits"
	"strconv"
)

// Count is a sum in 128 bits. Among 262,144 ranks, allreduces of 256 MiB in all
// already have a logical volume of 2^64 bytes.
type Count struct{ high, low uint64 }

// CountOf returns n as a Count.
func CountOf(n uint64) Count { return Count{low: n} }

// Plus returns the sum of c and other.
func (c Count) Plus(other Count) Count {
	low, carry := bits.Add64(c.low, other.low, 0)
	return Count{c.high + other.high + carry, low}
}

func (c *Count) add(n uint64, times int) {
	high, low := bits.Mul64(n, uint64(times))
	*c = c.Plus(Count{high, low})
}

// IsZero reports whether nothing was counted.
func (c Count) IsZero() bool { return c == Count{} }

// Float returns the nearest float, or nearly.
func (c Count) Float() float64 { return float64(c.high)*0x1p64 + float64(c.low) }

// Big returns the count, for exact arithmetic.
func (c Count) Big() *big.Int {
	n := new(big.Int).SetUint64(c.high)
	return n.Lsh(n, 64).Or(n, new(big.Int).SetUint64(c.low))
}

// Beyond returns by how much c exceeds other, or zero.
func (c Count) Beyond(other Count) Count {
	if c.compare(other) <= 0 {
		return Count{}
	}
	low, borrow := bits.Sub64(c.low, other.low, 0)
	return Count{c.high - other.high - borrow, low}
}

func (c Count) compare(other Count) int {
	return cmp.Or(cmp.Compare(c.high, other.high), cmp.Compare(c.low, other.low))
}

func (c Count) String() string {
	if c.high == 0 {
		return strconv.FormatUint(c.low, 10)
	}
	return c.Big().String()
}

// MarshalJSON writes the count as a number, with all its digits.
func (c Count) MarshalJSON() ([]byte, error) { return []byte(c.String()), nil }

// MarshalBinary writes the count in at most 16 bytes, the highest first.
func (c Count) MarshalBinary() ([]byte, error) { return c.Big().Bytes(), nil }

// UnmarshalBinary reads what MarshalBinary wrote.
func (c *Count) UnmarshalBinary(data []byte) error {
	if len(data) > 16 {
		return strconv.ErrRange
	}
	*c = Count{}
	for _, b := range data {
		*c = Count{c.high<<8 | c.low>>56, c.low<<8 | uint64(b)}
	}
	return nil
}
