package prof

import "time"

// Process identifies a rank's process, among those of all runs.
type Process struct {
	Rank, PID int
	Host      string
	Start     int64 // microseconds since 1970
}

// Process returns the process that the profile comes from.
func (p *Profile) Process() Process {
	return Process{p.Rank, p.Run.PID, p.Run.Host, p.Run.Start.UnixMicro()}
}

// CutShort reports whether the profile was taken from a rank that had not finalized.
func (p *Profile) CutShort() bool { return p.Phase.Flags&CutShort != 0 }

// LastedUntil takes note that the rank was alive at t. Only a profile that is
// cut short does not know its end.
func (p *Profile) LastedUntil(t time.Time) {
	if p.CutShort() && t.After(p.Phase.End) {
		if p.Timing != nil {
			p.Timing.extend(t.Sub(p.Phase.End))
		}
		if p.State != nil {
			p.State.extend(t.Sub(p.Phase.End))
		}
		p.Phase.End = t
	}
}

// Supersedes reports whether p is a later state than other, which must be of
// the same process and phase.
func (p *Profile) Supersedes(other *Profile) bool {
	return other.CutShort() && (!p.CutShort() || p.Activity() > other.Activity())
}

// Activity returns a number that grows with each call and message that is counted.
func (p *Profile) Activity() (n uint64) {
	for i := range p.Flows {
		n += p.Flows[i].Msgs
	}
	for _, c := range p.Calls {
		n += c.Calls
	}
	return n
}
