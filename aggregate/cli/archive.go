package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"gomon/aggregate/internal/units"
	"gomon/aggregate/internal/view/export"
	"gomon/aggregate/load"
	"gomon/monitor/jobfile"
	"gomon/monitor/prof"
)

var archiveOperands = operands{"PATH...", "name the profiles to pack, such as the folder prof", `A PATH is a .prof file, a folder of them or a prefix; together they are one run.
The files stay. With --unpack, a PATH is a job file, also one from a site's spool.
Every command but top reads a job file as it is.`}

const archiveExamples = `
  monagg archive prof                       writes prof.job
  monagg archive -o before.job prof
  monagg archive --unpack before.job        writes before/output.0.prof, ...
`

func setupArchive(flags *pflag.FlagSet) func(*App, []string) error {
	output := flags.StringP("output", "o", "", "write to this `FILE`; with --unpack, into this folder")
	unpack := flags.BoolP("unpack", "x", false, "take the files out again, but replace none")
	return func(a *App, paths []string) error {
		if !*unpack {
			return a.pack(paths, *output)
		}
		for _, path := range paths {
			dir := cmp.Or(*output, strings.TrimSuffix(filepath.Base(path), jobfile.Extension))
			if err := a.unpack(path, dir); err != nil {
				return err
			}
		}
		return nil
	}
}

func (a *App) pack(paths []string, output string) error {
	if output == "" {
		first, err := filepath.Abs(paths[0])
		if err != nil {
			return err
		}
		output = filepath.Base(first) + jobfile.Extension
		if _, err := os.Lstat(output); err == nil {
			return fmt.Errorf("%s is there already: name it with -o to replace it", output)
		}
	}
	files, err := filesToPack(paths, output)
	if err != nil {
		return err
	}
	header, err := a.describe(files)
	if err != nil {
		return err
	}
	if err := export.WriteFile(output, func(out io.Writer) error {
		return jobfile.Write(out, header, func(add func(jobfile.Member) error) error {
			for _, file := range files {
				if err := addFile(file, add); err != nil {
					return fmt.Errorf("%s: %w", file, err)
				}
			}
			return nil
		})
	}); err != nil {
		return err
	}
	return a.print(fmt.Sprintf("Packed %d files into %s\n", len(files), units.Printable(output)))
}

func filesToPack(paths []string, output string) (files []string, err error) {
	found, err := load.Files(paths)
	if err != nil {
		return nil, err
	}
	replaced, _ := os.Stat(output) // what is not there is the same as nothing
	named := map[string]string{}
	for _, file := range found {
		if isJobName(file) {
			continue
		}
		info, err := os.Stat(file)
		switch other := named[filepath.Base(file)]; {
		case err != nil || !info.Mode().IsRegular():
			return nil, fmt.Errorf("%s: only regular files can be packed", file)
		case os.SameFile(info, replaced):
			return nil, fmt.Errorf("%s is one of the files to pack", output)
		case other != "":
			return nil, fmt.Errorf("%s and %s have the same name, and a job file has no folders", other, file)
		}
		files, named[filepath.Base(file)] = append(files, file), file
	}
	if files == nil {
		return nil, errors.New("there are only job files, which are packed already")
	}
	return files, nil
}

// describe returns the header for a job file of these files, and so makes sure that they can be read.
func (a *App) describe(files []string) (jobfile.Header, error) {
	runs, err := load.Loader{Warn: a.warn}.Load(files)
	if err != nil {
		return jobfile.Header{}, err
	}
	if len(runs) > 1 {
		return jobfile.Header{}, fmt.Errorf("the files are of %d runs, and a job file holds one: name its prefix or its files", len(runs))
	}
	var profiles []*prof.Profile
	for _, p := range runs[0].Total().Profiles {
		profiles = append(profiles, p.Profile)
	}
	header := jobfile.Describe(profiles)
	header.Executable, _, _ = strings.Cut(header.Executable, " ")
	return header, nil
}

func addFile(path string, add func(jobfile.Member) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read from
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return add(jobfile.Member{Name: info.Name(), Changed: info.ModTime(), Size: info.Size(), Reader: file})
}

// unpack reads the file twice, so that nothing is written from one that is damaged.
func (a *App) unpack(path, dir string) error {
	in, err := os.Open(path)
	if err != nil {
		return err
	}
	defer in.Close() //nolint:errcheck // only read from
	count := 0
	if _, err := jobfile.Read(in, path, func(m jobfile.Member) error {
		count++
		if _, err := os.Lstat(filepath.Join(dir, m.Name)); err == nil {
			return fmt.Errorf("%s is there already: choose another folder with -o", filepath.Join(dir, m.Name))
		}
		return nil
	}); err != nil {
		return err
	}
	if _, err := in.Seek(0, io.SeekStart); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if _, err := jobfile.Read(in, path, func(m jobfile.Member) error { return extract(m, filepath.Join(dir, m.Name)) }); err != nil {
		return err
	}
	return a.print(fmt.Sprintf("Unpacked %d files into %s\n", count, units.Printable(dir)))
}

func extract(m jobfile.Member, path string) error {
	err := export.WriteFile(path, func(out io.Writer) error {
		_, err := io.Copy(out, m.Reader)
		return err
	})
	if err != nil || m.Changed.Unix() == 0 { // a spool's files have no time
		return err
	}
	return os.Chtimes(path, time.Time{}, m.Changed)
}
