package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// The methods here give the templates their C fragments.

func mapJoin[T any](items []T, format func(T) string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = format(item)
	}
	return strings.Join(words, ", ")
}

func (f function) declare(p param) string {
	if f.Large() && p.largeType != "" {
		return p.largeType + p.name
	}
	return p.ctype + p.name
}

func (f function) Symbol() string  { return f.symbol }
func (f function) Handler() string { return f.name }

func (f function) Counts() bool     { return f.style == countsTraffic }
func (f function) RunsAround() bool { return f.style == runsAround }
func (f function) Persistent() bool { return f.forms&isPersistent != 0 }
func (f function) Collective() bool { return f.forms&isCollective != 0 }
func (f function) Large() bool      { return f.forms&large != 0 }
func (f function) OnWindow() bool   { return f.has("win") }

// MemoKey names the C function that makes the call's memo key, or is empty
// if the call has no memo. MemoArgs gives that function's arguments.
func (f function) MemoKey() string {
	switch {
	case f.memo == noMemo:
		return ""
	case f.Counts():
		return "call_key"
	}
	return "source_key"
}

func (f function) MemoArgs() string {
	if !f.Counts() {
		return fmt.Sprintf("FN_%s, comm, %s", f.ID(), f.memo)
	}
	comm := "comm"
	if f.OnWindow() {
		comm = "win"
	}
	countTypePeer := append(strings.Fields(f.memo), "MEMO_NO_PEER")[:3]
	return fmt.Sprintf("FN_%s, %s, %s", f.ID(), comm, strings.Join(countTypePeer, ", "))
}

// Params is the parameter list.
func (f function) Params() string {
	if len(f.params) == 0 {
		return "void"
	}
	return mapJoin(f.params, f.declare)
}

// Args is the argument list that forwards every parameter.
func (f function) Args() string { return mapJoin(f.params, func(p param) string { return p.name }) }

// MoreParams and MoreArgs are Params and Args with a leading comma, or empty.
func (f function) MoreParams() string { return strings.TrimSuffix(", "+f.Params(), ", void") }
func (f function) MoreArgs() string   { return strings.TrimSuffix(", "+f.Args(), ", ") }

func (f function) handlerParams() []param {
	params := make([]param, len(f.args))
	for i, name := range f.args {
		p, found := f.param(name)
		if !found {
			panic(fmt.Sprintf("%s has no parameter %q", f.symbol, name))
		}
		params[i] = p
	}
	return params
}

// Datatypes lists the types that the size rule may need.
func (f function) Datatypes() (names []string) {
	for _, p := range f.handlerParams() {
		if p.isDatatype {
			names = append(names, p.name)
		}
	}
	return names
}

// TypeArrayArgs gives what peek_NAME needs to size arrays of types, if there are any.
func (f function) TypeArrayArgs() string {
	if !slices.Contains(f.args, "sendtypes") {
		return ""
	}
	params := slices.DeleteFunc(f.handlerParams(), func(p param) bool { return p.isCounts })
	return mapJoin(params, func(p param) string { return p.name })
}

// HandlerArgs is the argument list of a count_ or after_ handler.
func (f function) HandlerArgs() string {
	args := mapJoin(f.handlerParams(), func(p param) string {
		switch {
		case p.isDatatype && f.Counts():
			return "peeked_" + p.name
		case p.isCounts:
			return fmt.Sprintf("(struct counts){%s, %t}", p.name, f.Large())
		}
		return p.name
	})
	if f.Counts() {
		return strings.TrimSuffix("&call, "+args, ", ")
	}
	return args
}

// prototype declares an after_ or around_ handler.
func (f function) prototype() string {
	if f.RunsAround() {
		return fmt.Sprintf("int around_%s(%s_fn *next%s);", f.name, f.name, f.MoreParams())
	}
	return fmt.Sprintf("void after_%s(%s);", f.name, cmp.Or(mapJoin(f.handlerParams(), f.declare), "void"))
}

// Optional is the named parameter, or 0 if there is none.
func (f function) Optional(name string) string {
	if f.has(name) {
		return name
	}
	return "0"
}

// Buffer gives the argument by which a call is recognized when a tool passes it on (tools.h).
func (f function) Buffer() string {
	if !f.hasBuffer() {
		return "0"
	}
	return "(uintptr_t)" + f.params[0].name
}

func (f function) hasBuffer() bool {
	return len(f.params) > 0 && strings.HasSuffix(f.params[0].name, "buf")
}

// Relayed marks the calls that are announced before a tool behind gomon gets them (tools.h).
func (f function) Relayed() bool { return f.audience == application && !f.RunsAround() }

// Traits gives the function's entry in function_traits.
func (f function) Traits() string {
	traits := "0"
	for _, trait := range []struct {
		name  string
		holds bool
	}{
		{"APPLICATIONS_ONLY", f.audience == application}, {"COUNTS_TRAFFIC", f.Counts()},
		{"HAS_BUFFER", f.hasBuffer()}, {"ALSO_INTERNAL", f.alsoInternal}, {"TIMED", f.Timed()},
		{"BEFORE_START", f.audience == knownLibrary}, {"ALWAYS", f.audience == always}, {"ONLY_TIMED", f.OnlyTimed()},
	} {
		if trait.holds {
			traits += " | " + trait.name
		}
	}
	return strings.TrimPrefix(traits, "0 | ")
}

// export is one of the two names of a function.
type export struct {
	Function    function
	Name, Entry string
}

// Exports gives the function's names.
func (f function) Exports() []export {
	exports := []export{{f, f.symbol, "PUBLIC"}}
	if f.forms&publicOnly == 0 {
		exports = append(exports, export{f, "P" + f.symbol, "PROFILING"})
	}
	return exports
}
