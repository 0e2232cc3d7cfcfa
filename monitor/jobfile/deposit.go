package jobfile

import (
	"errors"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"gomon/internal/packed"
	"gomon/monitor/prof"
)

// Deposit writes one host's part of a job to a spool.
type Deposit struct {
	spool, key  string
	size        int // of the world
	progress    *Progress
	part        part
	written     bool              // the spool may have an open part
	hasSearched bool              // for the open part of a keeper that died
	inherited   []*packed.Profile // the profiles in that part
}

// NewDeposit touches no file. The profile is of any of the keeper's ranks.
func NewDeposit(spool string, p *prof.Profile, progress *Progress) *Deposit {
	return &Deposit{spool: spool, key: KeyOf(p), size: p.Run.Size, progress: progress, part: partOf(p)}
}

func partOf(p *prof.Profile) part {
	return part{start: p.Run.Start.UnixMilli(), host: crc32.ChecksumIEEE([]byte(p.Run.Host)), rank: p.Rank}
}

// KeyOf returns what the ranks of a job have in common, as a spool's names have it.
func KeyOf(p *prof.Profile) string {
	identity := fmt.Sprintf("%q %q %d", p.Run.Job+p.Run.Launch, strings.TrimSuffix(p.Run.SlurmJob+" "+p.Run.SlurmRestart, " "), p.Run.Size)
	if p.Run.Size == 1 {
		identity += fmt.Sprint(p.Process())
	} else if !p.Run.HasOwnJob() {
		identity += p.Run.Command
	}
	hash := fnv.New64a()
	hash.Write([]byte(identity))
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// Share is what a host knows of a job. Its profiles are from [ForSpool].
type Share struct {
	Runs, Phases []*packed.Profile
	Omitted      []string
	Limit        int64 // in bytes, for the whole job
}

// Put writes a share, together with the ranks and phases that only an earlier keeper of the host knew.
// The last share ends the part, unless some rank's end is still unknown.
func (d *Deposit) Put(s Share, isLast bool) error {
	return d.inHome(func(home home) error { return d.put(home, s, isLast) })
}

func (d *Deposit) inHome(do func(home) error) error {
	defer d.progress.rest()
	home, err := openHome(d.spool, d.progress)
	if err != nil {
		return err
	}
	defer release(home.File)
	return do(home)
}

func (d *Deposit) put(home home, s Share, isLast bool) error {
	if !d.hasSearched {
		d.hasSearched = true
		if left, profiles, ok := d.findPart(home, processesOf(s.Runs), false); ok {
			d.part, d.written, d.inherited = left, true, profiles
		}
	}
	d.progress.rest() // packing asks nothing of the spool
	runs, phases := d.withInherited(s)
	file := Pack(runs, phases, int(s.Limit*int64(len(runs))/int64(d.size)), s.Omitted...)
	write := func(out io.Writer) error {
		_, err := out.Write(file)
		return err
	}
	if isLast && !slices.ContainsFunc(runs, func(p *packed.Profile) bool { return !p.HasEnded }) {
		return d.finish(home, write, len(runs))
	}
	d.written = true
	return home.put(d.part.String(), write, partsFolder, d.key)
}

// finish writes the ended part, of so many ranks. A host that has all ranks writes the job's own file instead.
func (d *Deposit) finish(home home, write func(io.Writer) error, ranks int) error {
	last := d.part
	last.ended = ranks
	name, folders := last.String(), []string{partsFolder, d.key}
	if ranks == d.size {
		day, joined := last.joined(d.key)
		name, folders = joined, []string{day}
	}
	if err := home.put(name, write, folders...); err != nil || ranks == d.size && !d.written {
		return err
	}
	return d.tidy(home, last)
}

// tidy removes the open part that an ended one replaces, and joins the job's parts if all have ended.
func (d *Deposit) tidy(home home, last part) error {
	dir, err := home.open(false, partsFolder, d.key)
	if errors.Is(err, os.ErrNotExist) { // another keeper has joined them
		return nil
	} else if err != nil {
		return err
	}
	defer release(dir)
	remove(dir, last.open())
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
		if err := home.put(name, func(out io.Writer) error { return concatenate(out, dir, parts, home.progress) }, day); errors.Is(err, os.ErrNotExist) {
			return nil // another keeper has joined and removed them
		} else if err != nil {
			return err
		}
		// The earliest goes last: by its name a walk knows that what remains has been joined.
		for _, p := range slices.Backward(parts) {
			home.progress.step()
			remove(dir, p.open())
			remove(dir, p)
		}
	}
	return err
}

func concatenate(out io.Writer, dir *os.File, parts []part, progress *Progress) error {
	var all Header
	for _, p := range parts {
		progress.step()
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

// remove ignores errors, as [Walk] skips parts that are outdated or joined.
func remove(dir *os.File, p part) { _ = unix.Unlinkat(int(dir.Fd()), p.String(), 0) }
