package history

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	bolt "go.etcd.io/bbolt"

	"gomon/aggregate"
	"gomon/aggregate/internal/units"
)

// chunkSize keeps a value small enough to fit where a removed run has been.
const chunkSize = 256<<10 - 64

// Add stores an entry and its profiles in one transaction, and returns the entry
// as stored. One without a name gets run-ID.
func (db *DB) Add(e Entry, profiles []aggregate.Profile, replace bool) (Entry, error) {
	if err := e.Check(); err != nil {
		return e, err
	}
	stream, err := pack(profiles) // the slow part, before the file is locked
	if err != nil {
		return e, err
	}
	e.Profiles, e.StoredBytes, e.Checksum = len(profiles), len(stream), crc32.ChecksumIEEE(stream)
	err = db.update(func(tx *bolt.Tx, entries []Entry) (err error) {
		runs, data := tx.Bucket(runsBucket), tx.Bucket(dataBucket)
		if old, err := find(entries, e.Name); err == nil && !replace {
			return fmt.Errorf("there is already a run named %q: choose another --name, or give --replace", e.Name)
		} else if err == nil {
			if err := remove(tx, old); err != nil {
				return err
			}
		}
		for name, taken := e.Name, true; taken; {
			if e.ID, err = runs.NextSequence(); err != nil {
				return err
			}
			e.Name = cmp.Or(name, fmt.Sprint("run-", e.ID))
			taken = name == "" && indexOf(entries, e.Name) >= 0 || runs.Get(key(e.ID)) != nil
		}
		for at := 0; at < len(stream); at += chunkSize {
			if err := data.Put(key(e.ID, uint64(at)), stream[at:min(at+chunkSize, len(stream))]); err != nil {
				return err
			}
		}
		text, err := json.Marshal(e)
		if err != nil {
			return err
		}
		return errors.Join(runs.Put(key(e.ID), append(checksum(text), text...)), putNumber(tx, countKey, number(tx, countKey)+1))
	})
	return e, err
}

// List returns the entries in the order in which they were added.
func (db *DB) List() (entries []Entry, err error) {
	err = db.view(func(_ *bolt.Tx, stored []Entry) error {
		entries = stored
		return nil
	})
	return entries, err
}

// Resolve returns the entry that a key stands for: its name, "latest", or the start of just one name.
func (db *DB) Resolve(key string) (Entry, error) {
	entries, err := db.List()
	if err != nil {
		return Entry{}, err
	}
	e, err := resolve(entries, key)
	if err != nil {
		err = fmt.Errorf("%s: %w", db.Path, err)
	}
	return e, err
}

// Remove deletes all the named runs, or none. It takes only whole names: a second
// removal of run-1 must not cost run-10.
func (db *DB) Remove(names ...string) error {
	entries, err := db.List()
	if err != nil {
		return err
	}
	for _, name := range names { // before the update, which would create the file
		if _, err := find(entries, name); err != nil {
			return fmt.Errorf("%s: %w", db.Path, err)
		}
	}
	return db.update(func(tx *bolt.Tx, entries []Entry) error {
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			e, err := find(entries, name)
			if err == nil {
				err = remove(tx, e)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// stream copies out the compressed profiles, so that the lock is soon released.
func (db *DB) stream(name string) (stream []byte, err error) {
	err = db.view(func(tx *bolt.Tx, entries []Entry) error {
		e, err := find(entries, name)
		if err != nil {
			return err
		}
		stream = make([]byte, 0, min(int64(e.StoredBytes), tx.Size()))
		chunks := tx.Bucket(dataBucket).Cursor()
		for k, chunk := chunks.Seek(key(e.ID)); bytes.HasPrefix(k, key(e.ID)); k, chunk = chunks.Next() {
			stream = append(stream, chunk...)
		}
		if len(stream) != e.StoredBytes || crc32.ChecksumIEEE(stream) != e.Checksum {
			return damaged("the profiles of %q fail their checksum", name)
		}
		return nil
	})
	if err == nil && stream == nil {
		err = fmt.Errorf("%s: %w", db.Path, noSuchRun(nil, name))
	}
	return stream, err
}

func readEntries(tx *bolt.Tx) ([]Entry, error) {
	var entries []Entry
	err := tx.Bucket(runsBucket).ForEach(func(k, value []byte) error {
		var e Entry
		if len(value) < crc32.Size || !bytes.HasPrefix(value, checksum(value[crc32.Size:])) ||
			json.Unmarshal(value[crc32.Size:], &e) != nil || !bytes.Equal(k, key(e.ID)) {
			return damaged("entry %d fails its checksum", len(entries)+1)
		}
		entries = append(entries, e)
		return nil
	})
	if want := number(tx, countKey); err == nil && len(entries) != want {
		err = damaged("it lists %d runs, and should have %d", len(entries), want)
	}
	return entries, err
}

func remove(tx *bolt.Tx, e Entry) error {
	// Each chunk is sought anew, as Next can skip one after Delete.
	chunks := tx.Bucket(dataBucket).Cursor()
	for k, _ := chunks.Seek(key(e.ID)); bytes.HasPrefix(k, key(e.ID)); k, _ = chunks.Seek(key(e.ID)) {
		if err := chunks.Delete(); err != nil {
			return err
		}
	}
	return errors.Join(tx.Bucket(runsBucket).Delete(key(e.ID)), putNumber(tx, countKey, number(tx, countKey)-1))
}

func indexOf(entries []Entry, name string) int {
	return slices.IndexFunc(entries, func(e Entry) bool { return e.Name == name })
}

func find(entries []Entry, name string) (Entry, error) {
	if i := indexOf(entries, name); i >= 0 {
		return entries[i], nil
	}
	return Entry{}, noSuchRun(entries, name)
}

func resolve(entries []Entry, key string) (Entry, error) {
	if key == "latest" && len(entries) > 0 && indexOf(entries, key) < 0 {
		return entries[len(entries)-1], nil
	}
	name, err := aggregate.Complete(key, newestFirst(entries))
	if err != nil {
		return Entry{}, err
	}
	return find(entries, name)
}

func noSuchRun(entries []Entry, name string) error {
	return fmt.Errorf("no stored run is named %q; the history has %s", name, units.Abridge(newestFirst(entries)))
}

func newestFirst(entries []Entry) (names []string) {
	for _, e := range slices.Backward(entries) {
		names = append(names, e.Name)
	}
	return names
}

func key(numbers ...uint64) (k []byte) {
	for _, n := range numbers {
		k = binary.BigEndian.AppendUint64(k, n)
	}
	return k
}

func checksum(text []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(text))
}
