package job

import (
	"os/exec"
	"slices"
	"strings"
)

// option is one of a launcher's, with the operands that may matter here.
type option struct {
	name     string   // without dashes
	operands []string // part of the command line, so they can be changed in place
}

// part is one program of a command line, which colons divide.
type part struct {
	words   []string
	options []option
	program string // empty if there is none on this host
}

// operandCounts lists the options whose operands are read here, or could be
// taken for the program.
var operandCounts = map[string]int{
	"mca": 2, "gmca": 2, "omca": 2, "prtemca": 2, "pmixmca": 2, "genv": 2, "env": 2,
	"x": 1, "app": 1, "export": 1, "launcher": 1, "launcher-exec": 1, "bootstrap": 1, "bootstrap-exec": 1,
	"launch-agent": 1, "J": 1, "job-name": 1, "p": 1, "partition": 1, "prolog": 1, "epilog": 1, "task-prolog": 1, "task-epilog": 1,
	"map-by": 1, "rank-by": 1, "bind-to": 1, "host": 1, "hosts": 1, "hostfile": 1, "machinefile": 1, "f": 1,
}

// parts divides what follows a launcher.
func parts(words []string) []part {
	colon := slices.Index(words, ":")
	if colon < 0 {
		return []part{parsePart(words)}
	}
	return append([]part{parsePart(words[:colon])}, parts(words[colon+1:])...)
}

// parsePart stops at the first word that is a program: the rest is the application's.
func parsePart(words []string) part {
	p := part{words: words}
	for i := 0; i < len(words) && p.program == ""; i++ {
		name := strings.TrimLeft(words[i], "-")
		if name == words[i] {
			p.program = findProgram(name)
			continue
		}
		count := min(operandCounts[name], len(words)-i-1)
		if count == 2 && strings.HasSuffix(name, "env") && strings.Contains(words[i+1], "=") {
			count = 1 // -genv NAME=value
		}
		if strings.HasPrefix(name, "export=") {
			p.options = append(p.options, option{"export", words[i : i+1]})
		} else if count > 0 || operandCounts[name] == 0 {
			p.options = append(p.options, option{name, words[i+1 : i+1+count]})
		}
		i += count
	}
	return p
}

// findProgram looks where launchers do: on the PATH, and in the current directory.
func findProgram(word string) string {
	for _, name := range []string{word, "./" + word} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

func (p part) all(names ...string) []option {
	return slices.DeleteFunc(slices.Clone(p.options), func(o option) bool { return !slices.Contains(names, o.name) })
}
