package keeper

import (
	"maps"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"gomon/internal/probe"
	"gomon/monitor/counters"
	"gomon/monitor/hostfile"
	"gomon/monitor/jobfile"
	"gomon/monitor/outdir"
	"gomon/monitor/packed"
	"gomon/monitor/prof"
)

// folderPatience is the longest that other work waits for a host file to be written or removed.
const folderPatience = 500 * time.Millisecond

// host is the ranks here of one run and output prefix, which share a host file;
// or those that share a part of the run's record in a spool.
// Only its own goroutine, in publish.go, touches the folder.
type host struct {
	key        hostKey
	outputPath string
	spool      *spool // nil for a host file
	end        func() // of its task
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
	dir         *os.File
	spoolFolder string // instead of dir
	name        hostfile.Name
	run         int // from 0, among those with the same id
}

type member struct {
	process
	path              string // of its counter file, while it is present
	hostPID, launcher int
	executable        string
	meter             *probe.Meter

	// Under the host's lock.
	final *packed.Profile // once it has finished or died

	// The publisher's own.
	latest    *packed.Profile // as of the last publication
	seen      glimpse
	dead      bool
	progress  time.Time // when it was last known to make any
	published sighting
	glance    glance
}

// keeperName is the same for a keeper and one that takes its place, and for no other on the host.
var keeperName = sync.OnceValue(func() string {
	network, _ := os.Readlink("/proc/self/ns/net") // each has addresses of its own
	if address, _ := syscall.Getsockname(0); address != nil {
		return network + address.(*syscall.SockaddrUnix).Name
	}
	return network
})

// post is a rank's place in a host. It has one for its output, and one for the spool.
type post struct {
	host   *host
	member *member
}

// enlist adds a rank that has a counter file to its hosts.
func (k *keeper) enlist(r *rank) {
	k.joining.Lock()
	f, err := counters.ReadFile(pathOf(r.live.file))
	k.joining.Unlock()
	if err != nil {
		return
	}
	if r.wantsFiles() {
		k.post(r, hostKey{dir: r.outputDir, name: outdir.HostName(r.wholeStem(), keeperName(), f.Profile)}, f.Profile)
	}
	k.enlistInSpool(r, f.Profile)
}

func (k *keeper) enlistInSpool(r *rank, p *prof.Profile) {
	if r.spooling.folder != "" {
		k.post(r, hostKey{spoolFolder: r.spooling.folder, name: outdir.HostName("", keeperName(), p)}, p)
	}
}

// post adds a rank to a host, which it starts if need be.
func (k *keeper) post(r *rank, key hostKey, p *prof.Profile) {
	size := p.Run.Size
	m := &member{process: r.process, hostPID: r.hostPID, launcher: launcherOf(p, r.hostPID), executable: r.spooling.executable, meter: r.meter, progress: time.Now()}
	if r.live != nil {
		m.path = pathOf(r.live.file)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	key = k.keyOfRun(key, m)
	h := k.hosts[key]
	if h == nil {
		h = &host{key: key, outputPath: r.outputPath, wake: make(chan struct{}, 1), left: make(chan struct{}), members: map[process]*member{}}
		if key.spoolFolder != "" {
			h.spool = newSpool(r)
		}
		k.hosts[key] = h
		k.tasks++
		h.end = sync.OnceFunc(k.end)
		go func() {
			defer h.end()
			defer close(h.left)
			(&publisher{host: h, hostKey: key, folders: &k.folders, size: size}).run()
		}()
	}
	h.mu.Lock()
	h.members[r.process], r.posts = m, append(r.posts, post{h, m})
	h.present++
	h.mu.Unlock()
	if h.spool != nil && r.rank == 0 && r.live != nil { // so that a job that vanishes has left a trace
		h.hurry()
	}
}

// pack returns a member's profile as the host's file has it.
func (h *host) pack(m *member, p *prof.Profile) *packed.Profile {
	if h.spool != nil {
		return packed.Of(jobfile.ForSpool(p, m.executable))
	}
	h.mu.Lock()
	ranks := max(len(h.members), 1)
	h.mu.Unlock()
	return hostfile.Entry(p, ranks)
}

func (h *host) finalOf(m *member) *packed.Profile {
	h.mu.Lock()
	defer h.mu.Unlock()
	return m.final
}

// conclude takes note of a rank's last profile.
func (r *rank) conclude(p *prof.Profile) {
	for _, post := range r.posts {
		if post.host.finalOf(post.member) != nil && !p.CutShort() { // it comes for the spool, and again to be stored
			continue
		}
		final := post.host.pack(post.member, p)
		final.HasEnded = true
		post.host.mu.Lock()
		post.member.final = final
		post.host.mu.Unlock()
	}
}

// keepHostFile is for a rank whose profile could not be stored.
func (r *rank) keepHostFile() {
	for _, post := range r.posts {
		post.host.mu.Lock()
		post.host.unsaved = true
		post.host.mu.Unlock()
	}
}

// discharge takes a rank from its hosts. After the last it waits for the host file
// to go and for the spool's to come: the keeper may be killed as soon as the rank has gone.
func (k *keeper) discharge(r *rank) {
	var leaving []*host
	for _, post := range r.posts {
		if k.vacate(post) {
			nudge(post.host.wake)
			leaving = append(leaving, post.host)
		}
	}
	for _, h := range leaving {
		if h.spool == nil {
			await(h.left)
		} else {
			time.AfterFunc(spoolPatience, h.end)
			h.spool.await(h.left)
		}
	}
}

// vacate reports whether the post was the last of its host.
func (k *keeper) vacate(post post) bool {
	h, m := post.host, post.member
	k.mu.Lock()
	defer k.mu.Unlock()
	h.mu.Lock()
	defer h.mu.Unlock()
	if m.final == nil && h.members[m.process] == m && h.spool == nil {
		delete(h.members, m.process) // it goes on without this keeper
	}
	if h.present--; h.present == 0 {
		delete(k.hosts, h.key)
	}
	return h.present == 0
}

// nudge wakes the goroutine that waits on a channel with room for one.
func nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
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
	nudge(h.wake)
	return h.urgent
}

func await(all ...<-chan struct{}) {
	timeout := time.After(folderPatience)
	for _, done := range all {
		select {
		case <-done:
		case <-timeout:
			return
		}
	}
}

// heedSIGTERM publishes at once, since SIGKILL may follow the last rank's death. By default Slurm sends the keeper none.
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
