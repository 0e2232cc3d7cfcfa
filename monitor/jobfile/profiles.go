package jobfile

import (
	"bytes"
	"fmt"
	"strings"

	"gomon/monitor/prof"
)

// Text returns a member that holds text.
func Text(name string, text []byte) Member {
	return Member{Name: name, Size: int64(len(text)), Reader: bytes.NewReader(text)}
}

// Describe returns the header of a job with these profiles. Only whole runs count in it.
func Describe(profiles []*prof.Profile) (h Header) {
	for _, p := range profiles {
		if p.Phase.Index != 0 || p.Version == 0 {
			continue
		}
		one := Header{Job: p.Run.Job, Executable: p.Run.Command, Library: p.Run.Library, Size: p.Run.Size, Ranks: 1, Start: p.Run.Start, End: p.Phase.End}
		if !p.CutShort() {
			one.Finished = 1
		}
		h.Add(one)
	}
	return h
}

func nameOf(p *prof.Profile) string { return fmt.Sprintf("%s.%d.prof", stemOf(p), p.Rank) }

func stemOf(p *prof.Profile) string {
	if p.Phase.Index == 0 {
		return "output"
	}
	return fmt.Sprint("phase_", p.Phase.Index)
}

// EachProfile returns a visitor for [Read] that parses the .prof files. Its errors start with name.
func EachProfile(name string, visit func(*prof.Profile)) func(Member) error {
	return func(m Member) error {
		if !strings.HasSuffix(m.Name, ".prof") {
			return nil
		}
		profiles, err := prof.Read(m, name+"/"+m.Name)
		for _, p := range profiles {
			visit(p)
		}
		return err
	}
}
