package counters

import (
	"bytes"
	"errors"
	"io"
	"os"
)

// ErrEmpty is the error for a counter file whose rank has not written [Magic],
// which it does last: the rank is starting, or was killed as it started.
var ErrEmpty = errors.New("empty counter file: its rank had not begun to count")

// IsEmpty reports whether a counter file that starts with head is empty.
func IsEmpty(head []byte) bool {
	return len(bytes.TrimLeft(head[:min(len(head), len(Magic))], "\x00")) == 0
}

func isEmptyFile(file *os.File) bool {
	head := make([]byte, len(Magic))
	_, err := file.ReadAt(head, 0)
	return (err == nil || errors.Is(err, io.EOF)) && IsEmpty(head)
}

// RemoveEmpty removes the empty counter files at paths, each a folder or a file,
// except those that a starting rank has locked.
func RemoveEmpty(paths []string) error {
	var errs []error
	for _, path := range paths {
		names, _ := List(path) // ReadAll reports what cannot be read
		for _, name := range names {
			if _, _, ok := SplitName(name); ok {
				errs = append(errs, removeIfEmpty(name))
			}
		}
	}
	return errors.Join(errs...)
}

func removeIfEmpty(path string) error {
	file, err := open(path)
	if err != nil {
		return nil // not known to be empty
	}
	defer file.Close() //nolint:errcheck // only read from
	if isLive(file) || !isEmptyFile(file) {
		return nil
	}
	if err := os.Remove(path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}
