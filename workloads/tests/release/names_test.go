package release

import (
	"debug/elf"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gomon/internal/must"
	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

// currentNames returns a line for each name that the tree offers, documented or not, and the help of all commands.
func currentNames(t *testing.T) (names []string, help string) {
	t.Helper()
	root, monbench := mpitest.Root(t), mpitest.Monbench(t, launch.MPICH)
	var helps strings.Builder
	for kind, found := range map[string][]string{
		"symbol":            symbols(t, mpitest.Shim(t)),
		"MPI_T variable":    performanceVariables(t),
		"shim's variable":   environmentVariables(t, root, ".c", ".h"),
		"monagg's variable": environmentVariables(t, root, ".go"),
		"command":           slices.Concat(commandLine(t, &helps, []string{mpitest.Monagg(t)}, nil), commandLine(t, &helps, []string{monbench}, nil)),
		"make":              captures(makeTarget, must.Read(t, filepath.Join(root, "Makefile"))),
	} {
		if len(found) == 0 {
			t.Errorf("found no %s", kind)
		}
		for _, name := range found {
			names = append(names, kind+" "+name)
		}
	}
	// monbench's overview has no table of flags to find this one in.
	if mpitest.Run(t, mpitest.Job{Args: []string{monbench, "--version"}, Bare: true, MayFail: true}).Stdout == "monbench "+mpitest.Version+"\n" {
		names = append(names, "command monbench --version")
	}
	slices.Sort(names)
	return slices.Compact(names), helps.String()
}

func recordNames(names []string) string { return strings.Join(names, "\n") + "\n" }

// lost returns the lines of a record that are not among names.
func lost(record string, names []string) []string {
	return slices.DeleteFunc(strings.Split(strings.TrimSpace(record), "\n"), func(line string) bool {
		return strings.HasPrefix(line, "#") || slices.Contains(names, line)
	})
}

var (
	makeTarget   = regexp.MustCompile(`(?m)^([a-z][\w-]*):`)
	variableName = regexp.MustCompile(`"((?:GOMON|OMPI_MCA_pml_monitoring)_\w+)"`)
	commandList  = regexp.MustCompile(`(?m)^(?:Commands|Workloads).*:\n((?:  .*\n)+)`)
	commandRow   = regexp.MustCompile(`(?m)^  (\S+)`)
	flagRow      = regexp.MustCompile(`(?m)^  (?:(-\w), | {4})(--[\w-]+)( [^\s\[]+)?(\[=)?`)
)

func captures(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func symbols(t *testing.T, path string) (names []string) {
	t.Helper()
	library, err := elf.Open(path)
	must.Succeed(t, err)
	defer func() { must.Succeed(t, library.Close()) }()
	all, err := library.DynamicSymbols()
	must.Succeed(t, err)
	for _, symbol := range all {
		if symbol.Section != elf.SHN_UNDEF && elf.ST_BIND(symbol.Info) != elf.STB_LOCAL {
			names = append(names, symbol.Name)
		}
	}
	return names
}

// performanceVariables returns those that a program sees only under the shim.
func performanceVariables(t *testing.T) []string {
	t.Helper()
	program := mpitest.Compile(t, launch.MPICH, "testdata/pvars.c")
	list := func(bare bool) string {
		return mpitest.Run(t, mpitest.Job{MPI: launch.MPICH, Args: []string{program}, Bare: bare}).Stdout
	}
	return lost(list(false), strings.Split(list(true), "\n"))
}

// environmentVariables finds the names that are whole strings in the product's source.
func environmentVariables(t *testing.T, root string, extensions ...string) (names []string) {
	t.Helper()
	for _, folder := range []string{"interpose", "monitor", "aggregate"} {
		must.Succeed(t, filepath.WalkDir(filepath.Join(root, folder), func(path string, _ fs.DirEntry, err error) error {
			isTest := strings.HasSuffix(path, "_test.go") || strings.Contains(strings.TrimPrefix(path, root), "/testdata/")
			if err == nil && !isTest && slices.Contains(extensions, filepath.Ext(path)) {
				names = append(names, captures(variableName, must.Read(t, path))...)
			}
			return err
		}))
	}
	return names
}

// commandLine reads from their help a command, its flags and the commands below it. It adds that help to helps.
func commandLine(t *testing.T, helps *strings.Builder, args, siblings []string) []string {
	t.Helper()
	help := mpitest.Run(t, mpitest.Job{Args: slices.Concat(args, []string{"--help"}), Bare: true}).Stdout
	helps.WriteString(help)
	command := strings.Join(slices.Concat([]string{filepath.Base(args[0])}, args[1:]), " ")
	names := append(flagsIn(command, help), command)
	below := captures(commandRow, strings.Join(captures(commandList, help), ""))
	if !slices.Equal(below, siblings) { // the default command lists its siblings
		for _, name := range below {
			names = append(names, commandLine(t, helps, slices.Concat(args, []string{name}), below)...)
		}
	}
	return names
}

// flagsIn gives a shorthand a line of its own, so that a flag may gain one.
func flagsIn(command, help string) (names []string) {
	for _, row := range flagRow.FindAllStringSubmatch(help, -1) {
		short, long, value := row[1], row[2], ""
		if row[4] != "" {
			value = "[=VALUE]"
		} else if row[3] != "" {
			value = " VALUE"
		}
		names = append(names, command+" "+long+value)
		if short != "" {
			names = append(names, command+" "+short+" for "+long)
		}
	}
	return names
}

func TestFlagBreaksAreFound(t *testing.T) {
	const output, exact = "  -o, --output DIR   where\n", "      --exact        all digits\n"
	record := recordNames(flagsIn("c", output+exact))
	for help, want := range map[string][]string{
		output + "  -e, --exact   with a shorthand\n      --new N   added\n": {},
		exact + "  -o, --output FOLDER   reworded\n":                         {},
		output:                                 {"c --exact"},
		output + "      --exact N   a value\n": {"c --exact"},
		exact + "      --output DIR   long only\n":   {"c -o for --output"},
		exact + "  -o, --output   a switch\n":        {"c --output VALUE"},
		exact + "  -o, --output DIR[=.]   at will\n": {"c --output VALUE"},
	} {
		if diff := cmp.Diff(want, lost(record, flagsIn("c", help))); diff != "" {
			t.Errorf("lost from\n%s(-want +got):\n%s", help, diff)
		}
	}
}
