package main

import (
	"fmt"
	"slices"
	"strings"
)

// The methods here give the templates the fragments that time a call.

func (f function) Timed() bool     { return len(f.wait) > 0 }
func (f function) OnlyTimed() bool { return f.style == onlyTimed }

// Quick marks the calls that programs make by the million and that have no memo:
// their usual path is inlined into the export.
func (f function) Quick() bool {
	return f.OnlyTimed() && !f.Large() && !strings.HasPrefix(f.id(), "File_")
}

// Posts marks a call that makes a request.
func (f function) Posts() bool {
	return f.Timed() && len(f.params) > 1 && f.params[len(f.params)-1].name == "request"
}

// Sampled marks the collectives of which all members keep some instances.
func (f function) Sampled() bool { return f.Collective() && !f.Posts() }

// WaitRule names the rule for whom the call itself waits, if it has one.
func (f function) WaitRule() string {
	if !f.Timed() || f.Posts() || f.wait[0] == alone {
		return ""
	}
	return f.wait[0]
}

// WaitArgs passes a status by its address, so that the rule can give the call one.
func (f function) WaitArgs() string {
	return strings.Replace(strings.Join(f.wait[1:], ", "), "status", "&status", 1)
}

// Watches marks the rules of watch.h, which have something to free.
func (f function) Watches() bool { return slices.Contains(f.wait, "requests") }

// Bytes gives the bytes of a call that is only timed.
func (f function) Bytes() string {
	if f.name == "" {
		return "0"
	}
	return fmt.Sprintf("error ? 0 : bytes_%s(%s)", f.name, f.HandlerArgs())
}
