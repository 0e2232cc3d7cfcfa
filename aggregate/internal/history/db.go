package history

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"gomon/aggregate/internal/boltfile"
)

// schemaVersion is the version of the databases that this package writes.
const schemaVersion = 1

// DefaultWait is long enough for many writers to take turns.
const DefaultWait = 30 * time.Second

var (
	metaBucket, runsBucket, dataBucket = []byte("gomon"), []byte("runs"), []byte("data")
	versionKey, countKey               = []byte("version"), []byte("runs")

	errDamaged = errors.New("the history database is damaged")
	errForeign = errors.New("not a history database of gomon, or damaged at its start")
)

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errDamaged, fmt.Sprintf(format, args...))
}

// DB is a history. Its file is open, and so locked, only within a call, and only
// Add creates it.
type DB struct {
	Path string        // if empty, the first call sets it to the default: a job that uses no history may have no home
	Wait time.Duration // for other processes to let go of the file
}

func defaultPath() (string, error) {
	if path := os.Getenv("GOMON_DB"); path != "" {
		return path, nil
	}
	dir := os.Getenv("XDG_DATA_HOME")
	if !filepath.IsAbs(dir) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("%w: name the history database with --db or GOMON_DB", err)
		}
		dir = filepath.Join(home, ".local", "share")
	}
	return filepath.Join(dir, "gomon", "history.db"), nil
}

// transaction is work on the database, whose entries it gets in the order in which they were added.
type transaction func(tx *bolt.Tx, entries []Entry) error

// view calls read unless the history is empty or absent. Without read, it only checks the file.
func (db *DB) view(read transaction) (err error) {
	if db.Path == "" {
		if db.Path, err = defaultPath(); err != nil {
			return err
		}
	}
	switch info, err := os.Stat(db.Path); {
	case errors.Is(err, os.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s: a history database is a regular file, and this is none", db.Path)
	case info.Size() == 0:
		return nil
	}
	return db.transact(false, read)
}

// update commits all that write does, or nothing.
func (db *DB) update(write transaction) error {
	// Merely opening a foreign bbolt file for writing can change it.
	if err := db.view(nil); err != nil {
		return err
	}
	if err := db.create(); err != nil {
		return err
	}
	return db.transact(true, write)
}

// create puts an empty database in place in one step, since bbolt's own first
// write does not survive a power failure.
func (db *DB) create() error {
	if _, err := os.Stat(db.Path); err == nil {
		return nil
	}
	dir := filepath.Dir(db.Path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(dir, ".history-")
	if err != nil {
		return fmt.Errorf("%s cannot be created: %w", db.Path, cmp.Or(errors.Unwrap(err), err))
	}
	defer os.RemoveAll(scratch)
	empty := filepath.Join(scratch, "db")
	store, err := bolt.Open(empty, 0o666, nil)
	if err != nil {
		return fmt.Errorf("%s cannot be created: %w", db.Path, err)
	}
	if err := store.Close(); err != nil {
		return err
	}
	// This fails if another writer came first, or if the file system has no
	// links; then bbolt makes the file.
	_ = os.Link(empty, db.Path)
	return nil
}

func (db *DB) transact(writable bool, do transaction) (err error) {
	var file *os.File
	// bbolt trusts the file that it maps: on damage it panics or faults, and may
	// then hold mutexes that Close would wait for.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
			_ = file.Close()
			err = damaged("%.200v", cause)
		}
		if _, named := errors.AsType[*os.PathError](err); err != nil && !named {
			err = fmt.Errorf("%s: %w", db.Path, err)
		}
	}()
	store, err := bolt.Open(db.Path, 0o666, &bolt.Options{
		ReadOnly: !writable,
		Timeout:  max(db.Wait, time.Nanosecond), // zero would wait for ever
		OpenFile: func(path string, flag int, mode os.FileMode) (_ *os.File, err error) {
			file, err = os.OpenFile(path, flag, mode)
			return file, err
		},
	})
	if err != nil {
		return db.explain(err)
	}
	store.AllocSize = 64 << 10 // the default grows the file by up to 16 MiB
	within := store.View
	if writable {
		within = store.Update
	}
	err = within(func(tx *bolt.Tx) error {
		if err := boltfile.CheckPages(tx, file); err != nil {
			return damaged("%v", err)
		}
		if first, _ := tx.Cursor().First(); first == nil && !writable {
			return nil
		} else if first == nil {
			if err := createSchema(tx); err != nil {
				return err
			}
		}
		if err := checkSchema(tx); err != nil || do == nil {
			return err
		}
		entries, err := readEntries(tx)
		if err != nil {
			return err
		}
		return do(tx, entries)
	})
	return cmp.Or(err, store.Close())
}

func (db *DB) explain(err error) error {
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return fmt.Errorf("another process has the history database locked, and still had after %s: "+
			"nothing was changed; try again, or give a longer --db-wait", db.Wait)
	case errors.Is(err, bolterrors.ErrInvalid), errors.Is(err, bolterrors.ErrVersionMismatch), errors.Is(err, bolterrors.ErrChecksum):
		return errForeign
	case errors.Is(err, syscall.ENOLCK), errors.Is(err, syscall.ENOSYS):
		return fmt.Errorf("the file system cannot lock the history database (%w): choose another with --db or GOMON_DB", err)
	}
	if _, system := errors.AsType[syscall.Errno](err); system {
		return err
	}
	return damaged("%v", err)
}

func createSchema(tx *bolt.Tx) error {
	for _, name := range [][]byte{metaBucket, runsBucket, dataBucket} {
		if _, err := tx.CreateBucket(name); err != nil {
			return err
		}
	}
	return errors.Join(putNumber(tx, versionKey, schemaVersion), putNumber(tx, countKey, 0))
}

func checkSchema(tx *bolt.Tx) error {
	if tx.Bucket(metaBucket) == nil {
		return errForeign
	}
	switch version := number(tx, versionKey); {
	case version > schemaVersion:
		return fmt.Errorf("the history database has schema version %d, and this monagg knows only up to %d: use a newer monagg", version, schemaVersion)
	case version < 1, tx.Bucket(runsBucket) == nil, tx.Bucket(dataBucket) == nil:
		return damaged("its version or a bucket is missing")
	}
	return nil
}

// number returns a value of the meta bucket, or -1.
func number(tx *bolt.Tx, key []byte) int {
	n, err := strconv.Atoi(string(tx.Bucket(metaBucket).Get(key)))
	if err != nil {
		return -1
	}
	return n
}

func putNumber(tx *bolt.Tx, key []byte, n int) error {
	return tx.Bucket(metaBucket).Put(key, []byte(strconv.Itoa(n)))
}
