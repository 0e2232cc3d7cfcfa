package jobfile

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"gomon/internal/packed"
	"gomon/monitor/prof"
)

// Deposit is what one keeper leaves in a spool.
type Deposit struct {
	spool, key string
	size       int
	part       part
	written    bool
}

// NewDeposit touches no file. The profile is of any of the keeper's ranks, and keeper tells it from the job's others.
func NewDeposit(spool, keeper string, p *prof.Profile) *Deposit {
	identity := fmt.Sprintf("%q %q %d", p.Run.Job, p.Run.SlurmJob, p.Run.Size)
	if p.Run.Size == 1 {
		identity += fmt.Sprint(p.Process())
	} else if p.Run.Job == "" {
		identity += p.Run.Command
	}
	hash := fnv.New64a()
	hash.Write([]byte(identity))
	return &Deposit{spool: spool, key: fmt.Sprintf("%x", hash.Sum(nil)), size: p.Run.Size,
		part: part{start: p.Run.Start.UnixMilli(), keeper: crc32.ChecksumIEEE([]byte(keeper)), rank: p.Rank}}
}

// Inherit takes over the part of a keeper that died in this one's place, and returns
// its profiles. It knows that part by a process that both have had.
func (d *Deposit) Inherit(isOwn func(prof.Process) bool) []*packed.Profile {
	home, err := openHome(d.spool)
	if err != nil {
		return nil
	}
	defer release(home.File)
	dir, err := home.open(false, partsFolder, d.key)
	if err != nil {
		return nil
	}
	defer release(dir)
	names, _ := namesIn(dir) // what cannot be listed cannot be read
	for _, name := range names {
		if left, ok := parsePart(name); ok && left.keeper == d.part.keeper && left.ended == 0 {
			var profiles []*packed.Profile
			_, err := readAt(dir, name, EachProfile(name, func(p *prof.Profile) { profiles = append(profiles, packed.Of(p)) }))
			if err == nil && slices.ContainsFunc(profiles, func(p *packed.Profile) bool { return isOwn(p.Head.Process()) }) {
				d.part, d.written = left, true
				return profiles
			}
		}
	}
	return nil
}

// Update replaces the keeper's part, a job file, while its ranks run.
func (d *Deposit) Update(file []byte) error {
	home, err := openHome(d.spool)
	if err != nil {
		return err
	}
	defer release(home.File)
	d.written = true
	return home.put(d.part.String(), copyOf(file), partsFolder, d.key)
}

// Finish leaves the last part, of so many ranks. If that completes the job, it joins the parts.
func (d *Deposit) Finish(file []byte, ranks int) error {
	home, err := openHome(d.spool)
	if err != nil {
		return err
	}
	defer release(home.File)
	last := d.part
	last.ended = ranks
	day, name := last.joined(d.key)
	if ranks == d.size {
		if err = home.put(name, copyOf(file), day); !d.written {
			return err
		}
	} else {
		err = home.put(last.String(), copyOf(file), partsFolder, d.key)
	}
	if err != nil {
		return err
	}
	dir, err := home.open(false, partsFolder, d.key)
	if err != nil {
		return err
	}
	defer release(dir)
	remove(dir, d.part)
	err = d.join(home, dir, last)
	if parts, err := home.open(false, partsFolder); err == nil {
		_ = unix.Unlinkat(int(parts.Fd()), d.key, unix.AT_REMOVEDIR) // only if it is empty
		release(parts)
	}
	return err
}

// join needs no lock. Two keepers that both find all parts write the same file under the same name.
func (d *Deposit) join(home home, dir *os.File, own part) error {
	names, err := namesIn(dir)
	for _, parts := range jobsOf(names) {
		ended := 0
		for _, p := range parts {
			ended += p.ended
		}
		if ended != d.size || !slices.Contains(parts, own) {
			continue
		}
		day, name := parts[0].joined(d.key)
		if err := home.put(name, func(out io.Writer) error { return concatenate(out, dir, parts) }, day); err != nil {
			return err
		}
		// The earliest goes last: by its name a walk knows that what remains has been joined.
		for _, p := range slices.Backward(parts) {
			remove(dir, part{p.start, p.keeper, p.rank, 0})
			remove(dir, p)
		}
	}
	return err
}

func concatenate(out io.Writer, dir *os.File, parts []part) error {
	var all Header
	for _, p := range parts {
		h, err := readAt(dir, p.String(), nil)
		if err != nil {
			return err
		}
		all.Add(h)
	}
	return Write(out, all, func(add func(Member) error) error {
		for _, p := range parts {
			if _, err := readAt(dir, p.String(), add); err != nil {
				return err
			}
		}
		return nil
	})
}

func readAt(dir *os.File, name string, visit func(Member) error) (Header, error) {
	file, err := openAt(dir, name, unix.O_RDONLY, 0)
	if err != nil {
		return Header{}, err
	}
	defer release(file)
	return Read(file, file.Name(), visit)
}

// remove leaves what resists: a walk passes over it.
func remove(dir *os.File, p part) { _ = unix.Unlinkat(int(dir.Fd()), p.String(), 0) }

func copyOf(data []byte) func(io.Writer) error {
	return func(out io.Writer) error {
		_, err := io.Copy(out, bytes.NewReader(data))
		return err
	}
}

// home is a user's own folder in a spool, in which nobody else can write.
type home struct {
	*os.File
	mode uint32 // of its folders
}

// openHome takes the folder that has the user's number for a name. If someone
// else has taken that name, it takes one with an ending that nobody can foresee.
func openHome(path string) (home, error) {
	spool, err := openSpool(path)
	if err != nil {
		return home{}, err
	}
	defer release(spool)
	h, own := home{mode: 0o700}, strconv.Itoa(os.Geteuid())
	// Only then is the group the site's choice, and not the user's own.
	if info, err := spool.Stat(); err == nil && info.Mode()&fs.ModeSetgid != 0 {
		h.mode = 0o750
	}
	if h.File, err = h.enter(spool, own, true); err == nil {
		return h, nil
	}
	names, _ := namesIn(spool) // without them, parts may lie apart; they still read as one job
	for _, name := range names {
		if strings.HasPrefix(name, own+"-") {
			if h.File, err = h.enter(spool, name, false); err == nil {
				return h, nil
			}
		}
	}
	h.File, err = h.enter(spool, own+"-"+randomName(), true)
	return h, err
}

// enter opens a folder that is the user's own, and closed to other writers.
func (h home) enter(parent *os.File, name string, create bool) (*os.File, error) {
	if create {
		_ = unix.Mkdirat(int(parent.Fd()), name, h.mode) // opening it says what is wrong
	}
	dir, err := openFolder(parent, name)
	if err != nil {
		return nil, err
	}
	if info, err := dir.Stat(); err != nil || ownerOf(info) != os.Geteuid() || info.Mode()&0o022 != 0 {
		release(dir)
		return nil, &fs.PathError{Op: "open", Path: dir.Name(), Err: fs.ErrPermission}
	}
	return dir, nil
}

func (h home) open(create bool, names ...string) (*os.File, error) {
	dir, err := h.enter(h.File, names[0], create)
	if err != nil || len(names) == 1 {
		return dir, err
	}
	defer release(dir)
	return home{dir, h.mode}.open(create, names[1:]...)
}

// put writes a file under another name and renames it. It does not wait for the disk.
func (h home) put(name string, write func(io.Writer) error, folders ...string) error {
	dir, err := h.open(true, folders...)
	if err != nil {
		return err
	}
	defer release(dir)
	draft, at := "."+randomName()+".tmp", int(dir.Fd())
	file, err := openAt(dir, draft, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, h.mode&0o640)
	if err != nil {
		return err
	}
	if err = errors.Join(write(file), file.Close()); err == nil {
		err = unix.Renameat(at, draft, at, name)
	}
	if err != nil {
		_ = unix.Unlinkat(at, draft, 0) // a walk passes over it
	}
	return err
}

// The crypto packages would add 32 MB of address space to every process that has the shim.
func randomName() string { return fmt.Sprintf("%016x", rand.Uint64()) }
