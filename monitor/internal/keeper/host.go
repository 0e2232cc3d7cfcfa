package keeper

import (
	"maps"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"gomon/internal/hostfile"
	"gomon/internal/outdir"
	"gomon/monitor/counters"
	"gomon/monitor/prof"
)

// folderPatience is the longest that other work waits for a host file to be written or removed.
const folderPatience = 500 * time.Millisecond

// host is the ranks here of one run and output prefix, which share a host file.
// Only its own goroutine, in publish.go, touches the folder.
type host struct {
	key        hostKey
	outputPath string
	wake       chan struct{}
	left       chan struct{} // closed once it has no ranks, and its file is dealt with

	mu         sync.Mutex
	members    map[process]*member
	present    int
	urgent     chan struct{} // if not nil, to be closed after the next publication
	terminated time.Time
	unsaved    bool // the file has counts that no profile has
}

type hostKey struct {
	dir  *os.File
	name hostfile.Name
}

type member struct {
	process
	path    string // of its counter file, while it is present
	hostPID int

	// Under the host's lock.
	final *prof.Profile // once it has finished or died

	// The publisher's own.
	latest    *prof.Profile
	dead      bool
	progress  time.Time // when it was last known to make any
	published sighting
}

// keeperName is the same for a keeper and one that takes its place, and for no other on the host.
var keeperName = sync.OnceValue(func() string {
	network, _ := os.Readlink("/proc/self/ns/net") // each has addresses of its own
	if address, _ := syscall.Getsockname(0); address != nil {
		return network + address.(*syscall.SockaddrUnix).Name
	}
	return network
})

// enlist adds a rank to its host, which it starts if need be.
func (k *keeper) enlist(r *rank) {
	m := &member{process: r.process, path: pathOf(r.live.file), hostPID: r.hostPID, progress: time.Now()}
	f, err := counters.ReadFile(m.path)
	if err != nil {
		return
	}
	key := hostKey{r.outputDir, outdir.HostName(r.wholeStem(), keeperName(), f.Profile)}
	k.mu.Lock()
	defer k.mu.Unlock()
	h := k.hosts[key]
	if h == nil {
		h = &host{key: key, outputPath: r.outputPath, wake: make(chan struct{}, 1), left: make(chan struct{}), members: map[process]*member{}}
		k.hosts[key] = h
		k.tasks++
		go func() {
			defer k.end()
			defer close(h.left)
			(&publisher{host: h, hostKey: key, folders: &k.folders, size: f.Run.Size}).run()
		}()
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	// An earlier life of the rank is of a run before, with the same id.
	maps.DeleteFunc(h.members, func(p process, old *member) bool { return p.rank == r.rank && old.final != nil })
	h.members[r.process], r.host, r.member = m, h, m
	h.present++
}

// conclude takes note of a rank's last profile.
func (r *rank) conclude(p *prof.Profile) {
	if h := r.host; h != nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		r.member.final = p
	}
}

// keepHostFile is for a rank whose profile could not be stored.
func (r *rank) keepHostFile() {
	if h := r.host; h != nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.unsaved = true
	}
}

// discharge takes a rank from its host. After the last it waits for the
// file to go, so that a job that has ended has left none.
func (k *keeper) discharge(r *rank) {
	h := r.host
	if h == nil {
		return
	}
	k.mu.Lock()
	h.mu.Lock()
	if r.member.final == nil && h.members[r.process] == r.member {
		delete(h.members, r.process) // it goes on without this keeper
	}
	h.present--
	last := h.present == 0
	if last {
		delete(k.hosts, h.key)
	}
	h.mu.Unlock()
	k.mu.Unlock()
	if last {
		h.rouse()
		await(h.left)
	}
}

func (h *host) rouse() {
	select {
	case h.wake <- struct{}{}:
	default:
	}
}

// hurry asks for a publication now. The channel is closed after it.
func (h *host) hurry() <-chan struct{} {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.urgent == nil {
		h.urgent = make(chan struct{})
	}
	h.rouse()
	return h.urgent
}

func await(done <-chan struct{}) {
	select {
	case <-done:
	case <-time.After(folderPatience):
	}
}

// heedSIGTERM publishes at once: a batch system's SIGKILL follows the last rank's death.
func (k *keeper) heedSIGTERM() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM)
	for range signals {
		k.mu.Lock()
		hosts := slices.Collect(maps.Values(k.hosts))
		k.mu.Unlock()
		for _, h := range hosts {
			h.mu.Lock()
			h.terminated = time.Now()
			h.mu.Unlock()
			h.hurry()
		}
	}
}
