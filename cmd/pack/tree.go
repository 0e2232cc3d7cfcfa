package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const tarballSuffix = ".tar.gz"

// tree maps the paths of an installation to the files' contents.
type tree map[string]string

func modeOf(name string) fs.FileMode {
	if strings.HasPrefix(name, "bin/") || name == library {
		return 0o755
	}
	return 0o644
}

func (t tree) install(folder string) error {
	syscall.Umask(0o022) // an installation is for everyone, whatever its owner's habits
	for _, name := range slices.Sorted(maps.Keys(t)) {
		if err := replace(filepath.Join(folder, name), []byte(t[name]), modeOf(name)); err != nil {
			return err
		}
	}
	return nil
}

// replace writes a file by renaming another: running jobs have the old library
// mapped, and those that start must find a whole one.
func replace(path string, content []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".gomon")
	if err != nil {
		return err
	}
	defer os.RemoveAll(file.Name())
	_, err = file.Write(content)
	if err := errors.Join(err, file.Chmod(mode), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// writeTarball writes stem.tar.gz, whose entries name no owner.
func (t tree) writeTarball(stem string) error {
	entries := map[string]tar.Header{}
	for name, content := range t {
		entries[name] = tar.Header{Typeflag: tar.TypeReg, Mode: int64(modeOf(name)), Size: int64(len(content))}
		for name != "" {
			name, _ = path.Split(strings.TrimSuffix(name, "/"))
			entries[name] = tar.Header{Typeflag: tar.TypeDir, Mode: 0o755}
		}
	}
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipper)
	now := time.Now().Truncate(time.Second) // rounded up, it would lie in the future
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		header := entries[name]
		header.Name, header.ModTime = filepath.Base(stem)+"/"+name, now
		if err := archive.WriteHeader(&header); err != nil {
			return err
		}
		if _, err := archive.Write([]byte(t[name])); err != nil {
			return err
		}
	}
	if err := errors.Join(archive.Close(), zipper.Close()); err != nil {
		return err
	}
	return replace(stem+tarballSuffix, packed.Bytes(), 0o644)
}
