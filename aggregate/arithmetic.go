package aggregate

import (
	"math/big"
	"math/bits"

	"gomon/monitor/prof"
)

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

// Include adds v to the total, so many times.
func (t *Total) Include(v prof.Volume, times int) { t.add(v, times) }

// KindsFor returns the kinds that q means in this phase, or why some are unknown.
func (p *Phase) KindsFor(q Query) (prof.Kinds, error) {
	q, err := p.resolve(q)
	return q.Kinds, err
}
