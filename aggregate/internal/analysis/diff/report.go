package diff

import (
	"fmt"
	"math"
	"math/big"

	"gomon/aggregate"
)

// Report is the result of a comparison. Scripts rely on its JSON keys.
type Report struct {
	A         RunInfo         `json:"a"`
	B         RunInfo         `json:"b"`
	PerRank   bool            `json:"per_rank"` // the sizes differ; the counts are still totals
	KindNames []string        `json:"kinds"`
	Total     *Section        `json:"total"`
	Phases    []*Section      `json:"phases"`
	Outside   []KindChange    `json:"outside_phases"` // nil unless both have phases and a whole run
	Doubts    []string        `json:"doubts"`         // why a rise might not show
	Notes     []string        `json:"notes"`
	Gate      *Verdict        `json:"gate"`
	Time      *Times          `json:"time,omitempty"`     // nil if unknown
	OffNode   *Change         `json:"off_node,omitempty"` // nil if unknown, or if each run had one host
	SameRun   bool            `json:"same_run,omitempty"`
	Measures  []MeasureChange `json:"measures,omitempty"`

	untimed []string // the sides without times
}

// RunInfo identifies a run.
type RunInfo struct {
	Path    string `json:"path"`
	Ranks   int    `json:"ranks"`
	Monitor string `json:"monitor"`
	Job     string `json:"job"`
	Command string `json:"command"`
}

func describe(s Side) RunInfo {
	info := RunInfo{Path: s.Path, Ranks: s.Size, Monitor: "gomon", Job: s.Info().Job, Command: s.Info().Command}
	if s.Origin != aggregate.Gomon {
		info.Monitor = "openmpi"
	}
	return info
}

// Section compares a phase of each run, or their totals. Kinds is complete; the
// other lists hold what changed.
type Section struct {
	Title     string       `json:"title"`
	A         *PhaseInfo   `json:"a"` // nil for a new phase
	B         *PhaseInfo   `json:"b"` // nil for a vanished one
	Kinds     []KindChange `json:"kinds"`
	Busiest   Change       `json:"busiest_rank"` // the most that any rank recorded
	Comms     []CommChange `json:"comms"`
	Ranks     []RankChange `json:"ranks"`
	Pairs     []PairChange `json:"pairs"`
	SizeKinds []string     `json:"size_kinds"`
	Sizes     []SizeChange `json:"sizes"`
}

// PhaseInfo identifies a phase.
type PhaseInfo struct {
	Whole   bool     `json:"whole_run"`
	Numbers []int    `json:"phases"`
	Name    string   `json:"name"`
	Prefix  string   `json:"prefix"`
	Flags   []string `json:"flags"`
}

func describePhase(p *aggregate.Phase) *PhaseInfo {
	if p == nil {
		return nil
	}
	return &PhaseInfo{Whole: p.Whole, Numbers: p.Numbers(), Name: p.Name, Prefix: p.Prefix, Flags: p.Labels()}
}

// Change is the same traffic in both runs.
type Change struct {
	A aggregate.Total `json:"a"`
	B aggregate.Total `json:"b"`
}

func (c *Change) side(side int) *aggregate.Total {
	if side == 0 {
		return &c.A
	}
	return &c.B
}

// Status says in which runs a pair or a communicator occurs.
type Status string

// The statuses.
const (
	Changed  Status = "changed"
	New      Status = "new"
	Vanished Status = "vanished"
)

func statusOf(inA, inB bool) Status {
	switch {
	case !inA:
		return New
	case !inB:
		return Vanished
	}
	return Changed
}

// KindChange is the traffic of one kind.
type KindChange struct {
	Kind string `json:"kind"`
	Change
}

// CommChange is the traffic of one kind on a communicator, or on all of one name.
type CommChange struct {
	Comm   string `json:"comm"`
	Status Status `json:"status"`
	KindChange
}

// RankChange is the traffic that one rank recorded.
type RankChange struct {
	Rank int `json:"rank"`
	Change
}

// PairChange is the traffic of one kind from one rank to another.
type PairChange struct {
	Src    int    `json:"src"`
	Dst    int    `json:"dst"`
	Status Status `json:"status"`
	KindChange
}

// SizeChange is the number of messages in one bucket of the histogram.
type SizeChange struct {
	Bucket int             `json:"bucket"`
	A      aggregate.Count `json:"a"`
	B      aggregate.Count `json:"b"`
}

// metrics are what a gate can measure.
var metrics = []aggregate.Metric{aggregate.Bytes, aggregate.Msgs}

func (c Change) counts(metric aggregate.Metric) (a, b aggregate.Count) {
	if metric == aggregate.Msgs {
		return c.A.Msgs, c.B.Msgs
	}
	return c.A.Bytes, c.B.Bytes
}

// Scale holds the numbers of ranks by which the counts of A and B are divided.
type Scale [2]int64

// Unscaled compares the counts as they are.
var Unscaled = Scale{1, 1}

// Scale is Unscaled unless the runs differ in size.
func (r *Report) Scale() Scale {
	if r.PerRank {
		return Scale{int64(r.A.Ranks), int64(r.B.Ranks)}
	}
	return Unscaled
}

// percent returns the exact change from a to b, or nil for a rise from zero.
// Floats would lose one message in 2^53.
func (s Scale) percent(a, b aggregate.Count) *big.Rat {
	switch {
	case a.IsZero() && b.IsZero():
		return new(big.Rat)
	case a.IsZero():
		return nil
	}
	from, to := a.Big(), b.Big()
	from.Mul(from, big.NewInt(s[1]))
	to.Mul(to, big.NewInt(s[0]))
	return new(big.Rat).SetFrac(to.Sub(to, from).Mul(to, big.NewInt(100)), from)
}

func (s Scale) differ(a, b aggregate.Count) bool {
	if s == Unscaled {
		return a != b
	}
	percent := s.percent(a, b)
	return percent == nil || percent.Sign() != 0
}

// Changed reports whether the bytes or messages differ.
func (s Scale) Changed(c Change) bool {
	return s.differ(c.A.Bytes, c.B.Bytes) || s.differ(c.A.Msgs, c.B.Msgs)
}

// distance returns how far apart the two counts are, to order a list.
func (s Scale) distance(a, b aggregate.Count) float64 {
	if s == Unscaled {
		return a.Beyond(b).Plus(b.Beyond(a)).Float()
	}
	return math.Abs(a.Float()/float64(s[0]) - b.Float()/float64(s[1]))
}

// Describe words the change from a to b, and never rounds a difference away.
func (s Scale) Describe(a, b aggregate.Count) string {
	exact := s.percent(a, b)
	if exact == nil {
		return "from 0"
	}
	switch percent, _ := exact.Float64(); {
	case percent == 0:
		return "="
	case math.Abs(percent) < 0.01:
		return fmt.Sprintf("%+.1g%%", percent)
	default:
		return percentText(percent, "%+.2f%%")
	}
}
