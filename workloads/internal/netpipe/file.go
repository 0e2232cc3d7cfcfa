package netpipe

import "fmt"

// FileLine returns a point as a line of NetPIPE's output file: bytes, megabits
// per second and seconds. NetPIPE's megabit is 2^20 bits.
func (o Options) FileLine(p Point) string {
	bytes := o.Moved(p)
	return fmt.Sprintf("%8d %f %12.8f\n", bytes, float64(bytes)*8/(1<<20)/p.Best, p.Best)
}
