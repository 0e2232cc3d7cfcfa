package tree

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gomon/internal/must"
)

const (
	model    = "gomon/aggregate"
	loader   = model + "/load"
	analyses = model + "/internal/analysis"
	views    = model + "/internal/view"
)

func TestRoomsUseOnlyThoseBefore(t *testing.T) {
	shared := []string{"gomon/monitor/prof", model + "/internal/group", model + "/internal/units"}
	system := []string{"os", "syscall", "net", "io/fs", "io/ioutil"}
	rooms := map[string]int{}
	for path, imports := range list(t, `{{join .Imports " "}}`) {
		var room string
		var may []string
		switch {
		case path == model || under(path, shared[1:]...):
			room = model
		case path == loader:
			room, may = loader, []string{"gomon/monitor", "gomon/internal", model + "/internal/unpack"}
		case under(path, analyses):
			room, may = analyses, []string{analyses}
		case under(path, views): // source names sites, and watch gives the rates of a running job
			room, may = views, []string{analyses, views, model + "/internal/source", model + "/internal/watch"}
		default:
			continue
		}
		rooms[room]++
		for _, dep := range imports {
			isLibrary := strings.Contains(strings.Split(dep, "/")[0], ".")
			switch {
			case under(dep, "gomon") && dep != model && !under(dep, slices.Concat(shared, may)...):
				t.Errorf("%s imports %s, which its room may not", path, dep)
			case (room == model || room == analyses) && (isLibrary || under(dep, system...)):
				t.Errorf("%s imports %s, but only computes", path, dep)
			}
		}
	}
	if len(rooms) != 4 {
		t.Errorf("the packages are in the rooms %v, want four", rooms)
	}
}

// A view that cannot reach a profile's records cannot sum them in its own way.
func TestViewsReadNoProfile(t *testing.T) {
	records := regexp.MustCompile(`\.(Profiles|Flows|FlowsOf|Timing|Measurements)\b`)
	read := 0
	for path, words := range list(t, `{{.Dir}} {{join .GoFiles " "}}`) {
		for _, file := range words[1:] {
			if !under(path, views) {
				continue
			}
			read++
			if found := records.FindString(must.Read(t, filepath.Join(words[0], file))); found != "" {
				t.Errorf("%s/%s reads %s: put the sum in the model or an analysis", path, file, found)
			}
		}
	}
	if read == 0 {
		t.Error("no view was found")
	}
}

// Go's own rule keeps other modules out of whatever is below a folder named internal.
func TestLittleOfTheAnalyserIsPublic(t *testing.T) {
	for path := range list(t, "") {
		if under(path, model) && !under(path, model+"/internal") && !slices.Contains([]string{model, loader, model + "/cli"}, path) {
			t.Errorf("%s is public: move it below %s/internal", path, model)
		}
	}
}
