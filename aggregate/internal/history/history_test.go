package history

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	bolt "go.etcd.io/bbolt"
	"golang.org/x/sync/errgroup"

	"gomon/aggregate"
	"gomon/internal/must"
	"gomon/monitor/prof"
)

func failsWith(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func newDB(t testing.TB) *DB {
	return &DB{filepath.Join(t.TempDir(), "new", "history.db"), time.Minute}
}

// job is a run in which each rank sends random amounts to its next few.
func job(size, peers int) []aggregate.Profile {
	r, start := rand.New(rand.NewPCG(1, 2)), time.Date(2026, 1, 5, 9, 30, 0, 0, time.UTC)
	profiles := make([]aggregate.Profile, size)
	for rank := range size {
		p := &prof.Profile{Version: 1, Rank: rank, Observed: prof.KindsOf(prof.P2P),
			Run:   prof.Run{Size: size, Job: "j", Start: start, SlurmJob: "7", SlurmTask: "2", SlurmStep: "0"},
			Phase: prof.Phase{Begin: start, End: start, Flags: prof.Compact},
			Comms: []prof.Comm{{ID: prof.WorldComm, Members: prof.Group{{Count: size, Step: 1}}}}}
		for i := range peers {
			n := 1 + r.Uint64N(1<<30)
			p.Flows = append(p.Flows, prof.Flow{Comm: prof.WorldComm, Peer: (rank + i) % size,
				Volume: prof.Volume{Bytes: 4 * n, Msgs: n}, Sizes: prof.Histogram{{Bucket: 3, Msgs: n}}})
		}
		p.Normalize()
		profiles[rank] = aggregate.Profile{Profile: p, File: fmt.Sprintf("prof/output.%d.prof", rank)}
	}
	return profiles
}

func add(db *DB, name string, profiles []aggregate.Profile) error {
	_, err := db.Add(Entry{Name: name}, profiles, false)
	return err
}

// contents returns the text of each stored run.
func contents(db *DB) (map[string]string, error) {
	entries, err := db.List()
	all := map[string]string{}
	for _, e := range entries {
		var text strings.Builder
		err = errors.Join(err, db.sources(e.Name, func(s source) error { text.Write(s.text); return nil }))
		all[e.Name] = text.String()
	}
	return all, err
}

func joined(profiles []aggregate.Profile) string {
	var text strings.Builder
	for _, p := range profiles {
		text.Write(prof.Marshal(p.Profile))
	}
	return text.String()
}

func withBolt(t *testing.T, db *DB, do func(*bolt.Tx) error) {
	t.Helper()
	store, err := bolt.Open(db.Path, 0o666, nil)
	must.Succeed(t, err)
	must.Succeed(t, errors.Join(store.Update(do), store.Close()))
}

// headerSize is that of a page in bbolt's file.
const headerSize = 16

// TestMain makes the test binary a writer that adds until it is killed.
func TestMain(m *testing.M) {
	path := os.Getenv("HISTORY_TEST_WRITER")
	if path == "" {
		os.Exit(m.Run())
	}
	for profiles := job(40, 8); ; {
		e, err := (&DB{path, time.Minute}).Add(Entry{}, profiles, false)
		if err != nil {
			panic(err)
		}
		fmt.Println(e.Name)
	}
}

func TestKillDuringAdd(t *testing.T) {
	db, want, r := newDB(t), joined(job(40, 8)), rand.New(rand.NewPCG(3, 4))
	// Only a kill while the writer has the lock can fall within a transaction.
	for round, whileLocked := 0, 0; whileLocked < 15; round++ {
		if round == 500 {
			t.Fatal("the writer was too seldom caught with the lock")
		}
		writer := exec.Command(os.Args[0])
		writer.Env, writer.Stderr = append(os.Environ(), "HISTORY_TEST_WRITER="+db.Path), os.Stderr
		out, err := writer.StdoutPipe()
		must.Succeed(t, err)
		must.Succeed(t, writer.Start())
		lines := bufio.NewScanner(out)
		if !lines.Scan() {
			t.Fatal("the writer stored nothing")
		}
		confirmed := []string{lines.Text()}
		for range 2000 {
			if err := (&DB{Path: db.Path}).view(nil); err != nil {
				whileLocked++
				break
			}
			time.Sleep(50 * time.Microsecond)
		}
		time.Sleep(time.Duration(r.IntN(300)) * time.Microsecond)
		must.Succeed(t, writer.Process.Kill())
		for lines.Scan() {
			confirmed = append(confirmed, lines.Text())
		}
		failsWith(t, writer.Wait(), "killed")

		stored, err := contents(db)
		must.Succeed(t, err)
		for name, text := range stored {
			if text != want {
				t.Fatalf("%s is not whole", name)
			}
		}
		withBolt(t, db, func(tx *bolt.Tx) error { return <-tx.Check() })
		must.Succeed(t, db.Remove(confirmed...)) // fails if one is missing
	}
}

func TestSecondWriter(t *testing.T) {
	db, profiles := newDB(t), job(4, 2)
	var writers errgroup.Group
	for range 6 { // they also race to create the file
		writers.Go(func() error { return add(db, "", profiles) })
	}
	must.Succeed(t, writers.Wait())
	withBolt(t, db, func(*bolt.Tx) error {
		for _, wait := range []time.Duration{0, 120 * time.Millisecond} {
			failsWith(t, add(&DB{db.Path, wait}, "late", profiles), "locked, and still had after "+wait.String())
		}
		return nil
	})
	if stored, err := contents(db); err != nil || len(stored) != 6 || stored["run-6"] != joined(profiles) {
		t.Errorf("%d runs, %v", len(stored), err)
	}
}

func TestFilesThatAreNotOurs(t *testing.T) {
	for want, prepare := range map[string]func(*DB){
		"schema version 2": func(db *DB) {
			withBolt(t, db, func(tx *bolt.Tx) error {
				return errors.Join(putNumber(tx, versionKey, 2), tx.DeleteBucket(runsBucket))
			})
		},
		"not a history database of gomon": func(db *DB) {
			withBolt(t, db, func(tx *bolt.Tx) error { return tx.DeleteBucket(metaBucket) })
		},
		"not a history database": func(db *DB) { must.Succeed(t, os.WriteFile(db.Path, []byte(joined(job(40, 2))), 0o666)) },
		"not a history":          func(db *DB) { must.Succeed(t, os.WriteFile(db.Path, []byte("x"), 0o666)) },
		"the file ends after":    func(db *DB) { must.Succeed(t, os.Truncate(db.Path, int64(4*os.Getpagesize()))) },
	} {
		db := newDB(t)
		must.Succeed(t, add(db, "a", job(4, 2)))
		prepare(db)
		before, err := os.ReadFile(db.Path)
		must.Succeed(t, err)
		_, errList := db.List()
		for _, err := range []error{errList, add(db, "b", job(4, 2)), db.Remove("a"), db.Profiles("a", nil)} {
			failsWith(t, err, want)
			failsWith(t, err, db.Path)
		}
		if after, err := os.ReadFile(db.Path); err != nil || !bytes.Equal(before, after) {
			t.Errorf("%s: the file changed", want)
		}
	}
}

// Damage gives an error or the right answer, and never a panic or a stuck lock.
func TestDamage(t *testing.T) {
	db, r, small := newDB(t), rand.New(rand.NewPCG(5, 6)), job(2, 1)
	db.Wait = 0
	for range 16 {
		must.Succeed(t, add(db, "", job(12, 6)))
	}
	want, err := contents(db)
	must.Succeed(t, err)
	sound, err := os.ReadFile(db.Path)
	must.Succeed(t, err)
	page, noticed := os.Getpagesize(), 0
	for range 250 {
		data := bytes.Clone(sound)
		at := page*(2+r.IntN(len(data)/page-2)) + r.IntN(16<<r.IntN(8)) // mostly where the structure is
		for i := range 1 << r.IntN(3) {
			data[at+i] = byte(r.IntN(2 << r.IntN(8)))
		}
		must.Succeed(t, os.WriteFile(db.Path, data, 0o666))
		got, errRead := contents(db)
		if errRead != nil {
			noticed++
		} else if !cmp.Equal(got, want) {
			t.Fatalf("damage at byte %d changed the answer", at)
		}
		if err := add(db, "more", small); err != nil && !errors.Is(err, errDamaged) && !errors.Is(err, errForeign) {
			t.Errorf("damage at byte %d: %v", at, err)
		}
		if got, _ = contents(db); errRead == nil && got["run-1"]+got["run-16"] != want["run-1"]+want["run-16"] {
			t.Errorf("after damage at byte %d, a write harmed other runs", at)
		}
	}
	if noticed < 25 {
		t.Errorf("only %d kinds of damage were noticed", noticed)
	}
}

func TestLoopOfPages(t *testing.T) {
	db := newDB(t)
	for range 30 {
		must.Succeed(t, add(db, "", job(2, 1)))
	}
	var root int
	must.Succeed(t, db.view(func(tx *bolt.Tx, _ []Entry) error { root = int(tx.Bucket(runsBucket).Root()); return nil }))
	data, err := os.ReadFile(db.Path)
	must.Succeed(t, err)
	page := data[root*os.Getpagesize():]
	copy(page[headerSize+8:], page[:8]) // its first child is now itself
	must.Succeed(t, os.WriteFile(db.Path, data, 0o666))
	_, err = db.List()
	failsWith(t, err, fmt.Sprintf("page %d is invalid", root))
}

func TestFreeListThatNamesAPageInUse(t *testing.T) {
	db := newDB(t)
	must.Succeed(t, add(db, "a", job(2, 1)))
	data, err := os.ReadFile(db.Path)
	must.Succeed(t, err)
	must.Succeed(t, db.view(func(tx *bolt.Tx, _ []Entry) error {
		list := int(binary.NativeEndian.Uint64(data[tx.ID()%2*os.Getpagesize()+48:]))
		binary.NativeEndian.PutUint64(data[list*os.Getpagesize()+headerSize:], uint64(tx.Cursor().Bucket().Root()))
		return nil
	}))
	must.Succeed(t, os.WriteFile(db.Path, data, 0o666))
	failsWith(t, add(db, "b", job(2, 1)), "free pages")
	_, err = db.Export(Entry{Name: "a"}, t.TempDir())
	must.Succeed(t, err)
}

func TestStorageStaysBelowTheFiles(t *testing.T) {
	db, profiles := newDB(t), job(1500, 26)
	text := joined(profiles)
	for range 4 { // a replaced run's room is used again
		e, err := db.Add(Entry{Name: "big"}, profiles, true)
		must.Succeed(t, err)
		if e.StoredBytes <= chunkSize {
			t.Fatal("the run should take several chunks")
		}
	}
	info, err := os.Stat(db.Path)
	must.Succeed(t, err)
	if stored, err := contents(db); err != nil || stored["big"] != text || info.Size() > int64(len(text)/2) {
		t.Errorf("%d bytes for %d of files, %v", info.Size(), len(text), err)
	}
}

// BenchmarkLargeRun stores and reads 262,144 ranks with six neighbours each.
func BenchmarkLargeRun(b *testing.B) {
	db, profiles := newDB(b), job(1<<18, 6)
	b.Run("add", func(b *testing.B) {
		for b.Loop() {
			e, err := db.Add(Entry{Name: "big"}, profiles, true)
			must.Succeed(b, err)
			b.ReportMetric(float64(e.StoredBytes)/1e6, "MB-stored")
		}
		b.ReportMetric(float64(len(joined(profiles)))/1e6, "MB-of-files")
	})
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			must.Succeed(b, db.Profiles("big", func(aggregate.Profile) {}))
		}
	})
}
