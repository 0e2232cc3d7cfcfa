package survey

import (
	"cmp"
	"fmt"
	"maps"
	"os/user"
	"slices"
	"strconv"
	"time"

	"gomon/aggregate"
	"gomon/monitor/prof"
)

// Grouping is what the jobs of one row have in common.
type Grouping int

// The groupings.
const (
	ByExecutable Grouping = iota
	ByUser
	ByLibrary
	ByWeek
)

// GroupingNames lists the groupings in order.
var GroupingNames = []string{"executable", "user", "library", "week"}

// Survey is the answer. What is nil is unknown. Its texts come from users, unescaped.
type Survey struct {
	By        string      `json:"by"`
	Total     *Group      `json:"total"`
	Groups    []*Group    `json:"groups"`    // largest first; weeks in order
	Functions []*Function `json:"functions"` // longest first
	Sizes     []Size      `json:"sizes"`
	Losses    []Loss      `json:"losses"`     // largest first
	SlowHosts []*Host     `json:"slow_hosts"` // most often first

	Damaged   []Damage `json:"damaged"`
	Forbidden int      `json:"forbidden"` // files and folders that this user may not read
	Read      int      `json:"read"`      // files that were not in the index
}

// Damage is a file that was skipped.
type Damage struct {
	File  string `json:"file"`
	Cause string `json:"cause"`
}

// Group is the sum of some jobs. A core-hour is an hour of one rank.
type Group struct {
	Name       string `json:"name"`
	Jobs       int    `json:"jobs"`
	CutShort   int    `json:"cut_short"`  // jobs in which a rank did not reach MPI_Finalize
	Incomplete int    `json:"incomplete"` // jobs that lack the records of some ranks
	Untimed    int    `json:"untimed"`    // jobs whose time in MPI is unknown

	CoreHours      float64  `json:"core_hours"`
	TimedCoreHours float64  `json:"timed_core_hours"`
	MPICoreHours   *float64 `json:"mpi_core_hours"`
	MPIShare       *float64 `json:"mpi_share"` // of TimedCoreHours
	MPIShareMargin *float64 `json:"mpi_share_margin"`

	Bytes     aggregate.Count `json:"bytes"`
	P2PBytes  aggregate.Count `json:"p2p_bytes"`
	RMABytes  aggregate.Count `json:"rma_bytes"`
	CollBytes aggregate.Count `json:"coll_bytes"`

	mpi, margin float64
}

// Function is the use of one MPI function.
type Function struct {
	Name      string          `json:"name"`
	Jobs      int             `json:"jobs"`
	Calls     aggregate.Count `json:"calls"`
	Bytes     aggregate.Count `json:"bytes"`
	CoreHours *float64        `json:"core_hours"` // in the timed jobs
}

// Size is the messages of one size class.
type Size struct {
	MinBytes uint64          `json:"min_bytes"`
	MaxBytes uint64          `json:"max_bytes"`
	Msgs     aggregate.Count `json:"msgs"` // p2p and RMA
	CollMsgs aggregate.Count `json:"coll_msgs"`
}

// Loss is a job and its gravest finding.
type Loss struct {
	File          string    `json:"file"`
	Job           string    `json:"job"`
	User          string    `json:"user"`
	Executable    string    `json:"executable"`
	Start         time.Time `json:"start"`
	Ranks         int       `json:"ranks"`
	CutShort      bool      `json:"cut_short"`
	Incomplete    bool      `json:"incomplete"`
	CoreHours     float64   `json:"core_hours"`
	LostCoreHours float64   `json:"lost_core_hours"` // an estimate
	Finding       string    `json:"finding"`
	Cause         string    `json:"cause"`
}

// Host is one that held up several jobs.
type Host struct {
	Name     string `json:"name"`
	SlowJobs int    `json:"slow_jobs"`
	Jobs     int    `json:"jobs"`  // that could have shown it
	Users    int    `json:"users"` // of the slow jobs

	users map[uint32]bool
}

const (
	hour = 3600
	// One user's jobs may bring so many names into each table. The rest share a row.
	maxNames = 1 << 16
	others   = "(others)"
	unknown  = "(unknown)"
)

// ledger has a row for each name, within the limit for each user.
type ledger[T any] struct {
	rows    map[string]*T
	brought map[uint32]int
	start   func(name string) *T
}

func newLedger[T any](start func(string) *T) ledger[T] {
	return ledger[T]{map[string]*T{}, map[uint32]int{}, start}
}

func (l ledger[T]) row(name string, uid uint32) *T {
	if row := l.rows[name]; row != nil {
		return row
	}
	if l.brought[uid]++; l.brought[uid] > maxNames {
		name = others
	}
	if l.rows[name] == nil {
		l.rows[name] = l.start(name)
	}
	return l.rows[name]
}

func (l ledger[T]) sorted(compare func(a, b *T) int) []*T {
	rows := slices.AppendSeq([]*T{}, maps.Values(l.rows))
	slices.SortFunc(rows, compare)
	return rows
}

// tally adds up digests.
type tally struct {
	by        Grouping
	top       int
	total     Group
	groups    ledger[Group]
	functions ledger[Function]
	hosts     ledger[Host]
	sizes     [prof.NumBuckets]Size
	losses    []Loss
	users     map[uint32]string
}

func newTally(by Grouping, top int) *tally {
	return &tally{by: by, top: top, total: Group{Name: "all"}, losses: []Loss{}, users: map[uint32]string{},
		groups:    newLedger(func(name string) *Group { return &Group{Name: name} }),
		functions: newLedger(func(name string) *Function { return &Function{Name: name} }),
		hosts:     newLedger(func(name string) *Host { return &Host{Name: name} })}
}

func (t *tally) add(file string, uid uint32, d *digest) {
	t.total.add(d)
	t.groups.row(cmp.Or(t.key(uid, d), unknown), uid).add(d)
	for _, use := range d.Functions {
		t.functions.row(use.Name, uid).add(use)
	}
	for _, use := range d.Sizes {
		size := &t.sizes[use.Bucket]
		size.Msgs, size.CollMsgs = size.Msgs.Plus(use.Direct), size.CollMsgs.Plus(use.Logical)
	}
	for _, name := range d.Hosts {
		t.hosts.row(name, uid).Jobs++
	}
	for _, name := range d.SlowHosts {
		t.hosts.row(name, uid).heldUp(uid)
	}
	if d.Lost > 0 {
		t.losses = append(t.losses, Loss{file, d.Job, t.user(uid), d.Executable, time.Unix(d.Start, 0).UTC(), d.Ranks, d.CutShort, d.Incomplete,
			d.Seconds / hour, d.Lost / hour, d.Finding, d.Cause})
		if len(t.losses)/2 > t.top {
			t.keepLargestLosses()
		}
	}
}

func (t *tally) keepLargestLosses() {
	slices.SortFunc(t.losses, func(a, b Loss) int {
		return cmp.Or(cmp.Compare(b.LostCoreHours, a.LostCoreHours), cmp.Compare(a.File, b.File))
	})
	t.losses = t.losses[:min(len(t.losses), t.top)]
}

func (t *tally) key(uid uint32, d *digest) string {
	switch t.by {
	case ByUser:
		return t.user(uid)
	case ByLibrary:
		return d.Library
	case ByWeek:
		year, week := time.Unix(d.Start, 0).UTC().ISOWeek()
		return fmt.Sprintf("%04d-W%02d", year, week)
	default:
		return d.Executable
	}
}

// user returns the login name, or the number of an account that is gone.
func (t *tally) user(uid uint32) string {
	if t.users[uid] == "" {
		t.users[uid] = strconv.FormatUint(uint64(uid), 10)
		if account, err := user.LookupId(t.users[uid]); err == nil {
			t.users[uid] = account.Username
		}
	}
	return t.users[uid]
}

func (g *Group) add(d *digest) {
	g.Jobs++
	g.CoreHours += d.Seconds / hour
	g.P2PBytes, g.RMABytes, g.CollBytes = g.P2PBytes.Plus(d.P2P), g.RMABytes.Plus(d.RMA), g.CollBytes.Plus(d.Logical)
	if d.CutShort {
		g.CutShort++
	}
	if d.Incomplete {
		g.Incomplete++
	}
	if !d.Timed {
		g.Untimed++
		return
	}
	g.TimedCoreHours, g.mpi, g.margin = g.TimedCoreHours+d.Seconds/hour, g.mpi+d.MPI/hour, g.margin+d.Margin/hour
}

func (g *Group) finish() {
	g.Bytes = g.P2PBytes.Plus(g.RMABytes).Plus(g.CollBytes)
	if g.TimedCoreHours > 0 {
		g.MPICoreHours, g.MPIShare, g.MPIShareMargin = new(g.mpi), new(min(1, g.mpi/g.TimedCoreHours)), new(g.margin/g.TimedCoreHours)
	}
}

func (f *Function) add(use functionUse) {
	f.Jobs++
	f.Calls, f.Bytes = f.Calls.Plus(use.Calls), f.Bytes.Plus(use.Bytes)
	if use.Timed {
		if f.CoreHours == nil {
			f.CoreHours = new(float64)
		}
		*f.CoreHours += use.Seconds / hour
	}
}

func (h *Host) heldUp(uid uint32) {
	if h.users == nil {
		h.users = map[uint32]bool{}
	}
	h.users[uid] = true
	h.SlowJobs, h.Users = h.SlowJobs+1, len(h.users)
}

func (t *tally) survey() *Survey {
	t.keepLargestLosses()
	s := &Survey{By: GroupingNames[t.by], Total: &t.total, Losses: t.losses, Sizes: []Size{}, Damaged: []Damage{}}
	s.Groups = t.groups.sorted(func(a, b *Group) int {
		if t.by == ByWeek {
			return cmp.Compare(a.Name, b.Name)
		}
		return cmp.Or(cmp.Compare(b.CoreHours, a.CoreHours), cmp.Compare(a.Name, b.Name))
	})
	s.Total.finish()
	for _, g := range s.Groups {
		g.finish()
	}
	s.Functions = t.functions.sorted(func(a, b *Function) int {
		return cmp.Or(cmp.Compare(orZero(b.CoreHours), orZero(a.CoreHours)), cmp.Compare(b.Bytes.Float(), a.Bytes.Float()), cmp.Compare(a.Name, b.Name))
	})
	maps.DeleteFunc(t.hosts.rows, func(name string, h *Host) bool { return h.SlowJobs < 2 || name == others })
	s.SlowHosts = t.hosts.sorted(func(a, b *Host) int { return cmp.Or(b.SlowJobs-a.SlowJobs, cmp.Compare(a.Name, b.Name)) })
	for bucket, size := range t.sizes {
		if bucket > 0 {
			size.MinBytes, size.MaxBytes = 1<<(bucket-1), 1<<bucket-1
		}
		if !size.Msgs.IsZero() || !size.CollMsgs.IsZero() {
			s.Sizes = append(s.Sizes, size)
		}
	}
	return s
}

func orZero(value *float64) float64 {
	if value == nil {
		return 0
	}
	return *value
}
