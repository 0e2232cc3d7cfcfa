package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The methods here give the templates the fragments that time a call.

func (f function) Timed() bool     { return len(f.wait) > 0 }
func (f function) OnlyTimed() bool { return f.style == onlyTimed }

// Quick marks the calls that programs make by the million and that have no memo:
// their usual path is inlined into the export.
func (f function) Quick() bool {
	return f.OnlyTimed() && !f.Large() && !strings.HasPrefix(f.ID(), "File_")
}

// Posts marks a call that makes a request.
func (f function) Posts() bool {
	return f.Timed() && len(f.params) > 1 && f.params[len(f.params)-1].name == "request"
}

// Sampled marks the blocking collectives, whose instances all members sample (instances.h).
func (f function) Sampled() bool { return f.Collective() && !f.Posts() }

// WaitRule names the call's rule in waits.h or many.h. A call that makes a request, or waits for no known peer, has none.
func (f function) WaitRule() string {
	if !f.Timed() || f.Posts() || f.wait[0] == alone {
		return ""
	}
	return f.wait[0]
}

// WaitArgs gives the rule's arguments. A status goes by address, so that the rule can replace MPI_STATUS_IGNORE.
func (f function) WaitArgs() string {
	return strings.Replace(strings.Join(f.wait[1:], ", "), "status", "&status", 1)
}

// WaitParams lists the parameters that the rule looks at once the call has returned.
func (f function) WaitParams() []string {
	if f.WaitRule() == "" {
		return nil
	}
	return f.wait[1:]
}

var identifier = regexp.MustCompile(`\w+`)

// stateParams lists the parameters that the fast path reloads after a success. The request stays
// in a register, since the address of its note depends on it.
func (f function) stateParams() []string {
	words := identifier.FindAllString(strings.Join(f.StateAfter(true), " "), -1)
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool { return !f.has(word) || word == "request" })
}

// Spills gives the statements that put on the stack what the fast path needs after the call.
func (f function) Spills() []string {
	names := slices.Concat(f.WaitParams(), f.stateParams())
	slices.Sort(names)
	return applyEach("SPILL", slices.Compact(names))
}

// StateAfterRepeat gives the statements that follow a success on the fast path.
func (f function) StateAfterRepeat() []string {
	return append(applyEach("RELOAD", f.stateParams()), f.StateAfter(true)...)
}

func applyEach(macro string, names []string) (lines []string) {
	for _, name := range names {
		lines = append(lines, macro+"("+name+");")
	}
	return lines
}

// TakesMany marks the calls that take an array of requests, whose rules (many.h) may have a copy to free.
func (f function) TakesMany() bool { return slices.Contains(f.wait, "requests") }

// Bytes gives the bytes of a call that is only timed.
func (f function) Bytes() string {
	if f.name == "" {
		return "0"
	}
	return fmt.Sprintf("error ? 0 : bytes_%s(%s)", f.name, f.HandlerArgs())
}
