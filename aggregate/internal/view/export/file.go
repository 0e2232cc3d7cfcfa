package export

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
)

// WriteFile writes under another name and then renames, since half a file would
// pass for a whole one. If it fails, what was at path stays.
func WriteFile(path string, write func(io.Writer) error) error {
	file, err := os.Create(fmt.Sprintf("%s.%d.tmp", path, os.Getpid()))
	if err != nil {
		return err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // gone already, if all went well
	w := bufio.NewWriterSize(file, 64<<10)
	if err = write(w); err == nil {
		err = w.Flush()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
