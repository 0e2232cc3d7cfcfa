package jobfile

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"gomon/monitor/packed"
	"gomon/monitor/prof"
)

// Deposit is what one keeper leaves in a spool.
type Deposit struct {
	spool, key string
	size       int
	progress   *Progress
	part       part
	written    bool
	hasLooked  bool              // for a part to take over
	inherited  []*packed.Profile // from that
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

// Put writes a share, and with it what a keeper that died in this one's place knew of other ranks and phases.
// After the last the part is closed, unless some rank's end is still unknown.
func (d *Deposit) Put(s Share, isLast bool) error {
	defer d.progress.rest()
	if !d.hasLooked {
		d.hasLooked = true
		d.inherit(s.Runs)
	}
	d.progress.rest()
	runs, phases := d.withInherited(s)
	file := Pack(runs, phases, int(s.Limit*int64(len(runs))/int64(d.size)), s.Omitted...)
	if isLast && !slices.ContainsFunc(runs, func(p *packed.Profile) bool { return !p.HasEnded }) {
		return d.finish(file, len(runs))
	}
	return d.update(file)
}

// update replaces the keeper's part, a job file, while its ranks run.
func (d *Deposit) update(file []byte) error {
	home, err := openHome(d.spool, d.progress)
	if err != nil {
		return err
	}
	defer release(home.File)
	d.written = true
	return home.put(d.part.String(), copyOf(file), partsFolder, d.key)
}

// finish leaves the last part, of so many ranks. If that completes the job, it joins the parts.
func (d *Deposit) finish(file []byte, ranks int) error {
	home, err := openHome(d.spool, d.progress)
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
	return d.tidy(home, last)
}

// tidy follows the writing of a part's last form. It removes the open one, and joins the parts if all have ended.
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
			return nil // the other was quicker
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

// remove leaves what resists: a walk passes over it.
func remove(dir *os.File, p part) { _ = unix.Unlinkat(int(dir.Fd()), p.String(), 0) }

func copyOf(data []byte) func(io.Writer) error {
	return func(out io.Writer) error {
		_, err := io.Copy(out, bytes.NewReader(data))
		return err
	}
}
