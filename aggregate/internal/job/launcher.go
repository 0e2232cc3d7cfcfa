package job

import (
	"bytes"
	"context"
	"debug/elf"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// launcher is a family of programs that start ranks.
type launcher int

const (
	unknown launcher = iota
	openMPI
	hydra // MPICH, MVAPICH, Intel MPI
	srun
)

// identify tells what a word of a command is. Sites call every launcher mpirun,
// and wrap and rename them.
func identify(word string) launcher {
	path, err := exec.LookPath(word)
	if err != nil {
		return unknown
	}
	if found := byContents(path); found != unknown {
		return found
	}
	// Only these names are asked: any other program might take the question for an order to run.
	switch filepath.Base(word) {
	case "srun":
		return srun
	case "mpirun", "mpiexec":
		switch version := ask(path, "--version"); {
		case strings.Contains(version, "Open MPI"), strings.Contains(version, "OpenRTE"):
			return openMPI
		case strings.Contains(version, "HYDRA"), strings.Contains(version, "Intel(R) MPI"):
			return hydra
		}
	}
	return unknown
}

func byContents(path string) launcher {
	file, err := elf.Open(path)
	if err != nil {
		return unknown
	}
	defer file.Close() //nolint:errcheck // only read from
	const largestLauncher = 16 << 20
	var text []byte
	if section := file.Section(".rodata"); section != nil && section.Size < largestLauncher {
		text, _ = section.Data() // without it, the libraries may still tell
	}
	switch {
	case links(file, "libmpi"):
	case links(file, "libopen-rte"), links(file, "libprrte"), links(file, "libpmix") && bytes.Contains(text, []byte("prterun")):
		return openMPI
	case bytes.Contains(text, []byte("hydra_pmi_proxy")) && file.Section(".go.buildinfo") == nil:
		return hydra
	case links(file, "libslurm") && bytes.Contains(text, []byte("SRUN_EXPORT_ENV")):
		return srun
	}
	return unknown
}

func links(file *elf.File, library string) bool {
	needed, _ := file.ImportedLibraries() // a static program has none
	return slices.ContainsFunc(needed, func(name string) bool { return strings.HasPrefix(name, library) })
}

// ask returns what a program prints, or nothing if it is missing or slow.
func ask(program string, args ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.WaitDelay = time.Second
	answer, _ := cmd.Output()
	return string(answer)
}

// ompiSettings returns the basic MCA parameters, as configuration files and the environment set them.
func ompiSettings(launcher string) map[string]string {
	settings := map[string]string{}
	path, _ := exec.LookPath(launcher) // identify has found it
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path, _ = filepath.Abs(target)
	}
	info := filepath.Join(filepath.Dir(path), "ompi_info")
	if _, err := exec.LookPath(info); err != nil {
		info = "ompi_info"
	}
	for line := range strings.Lines(ask(info, "--param", "mca", "base", "--level", "9", "--parsable")) {
		if name, value, found := strings.Cut(strings.TrimPrefix(line, "mca:mca:base:param:"), ":value:"); found {
			settings[name] = strings.Trim(value, "\"\n")
		}
	}
	return settings
}
