package cli

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gomon/internal/must"
)

// pagesOf returns the phases that a report offers.
func pagesOf(t *testing.T, html string) (titles []string) {
	t.Helper()
	var blobs [][]byte
	must.Succeed(t, json.Unmarshal([]byte(regexp.MustCompile(`application/json">(.*?)<`).FindStringSubmatch(html)[1]), &blobs))
	text, err := gzip.NewReader(bytes.NewReader(blobs[len(blobs)-1]))
	must.Succeed(t, err)
	var index struct{ Pages []struct{ Title string } }
	must.Succeed(t, json.NewDecoder(text).Decode(&index))
	for _, page := range index.Pages {
		titles = append(titles, page.Title)
	}
	return titles
}

func TestReportCoversThePhasesAskedFor(t *testing.T) {
	enterJob(t, 4)
	const whole, first, second = "whole run (prof/output)", "phase 1 (prof/phase_1)", "phase 2 (prof/phase_2)"
	for args, want := range map[string][]string{
		"prof":             {whole, first, second},
		"prof/phase_2":     {second},
		"--phase 2 prof":   {second},
		"--phase all prof": {whole},
		"--phase 1-2 prof": {"sum of phases 1,2", first, second},
	} {
		if diff := cmp.Diff(want, pagesOf(t, monagg(t, "report -o - "+args, 0))); diff != "" {
			t.Errorf("%s: %s", args, diff)
		}
	}
	monagg(t, "report prof", 0, "wrote report.html")
	if readFile(t, "report.html") != monagg(t, "report -o - prof", 0) {
		t.Error("the file differs from standard output")
	}
	writeFile(t, "old.html", "stale")
	writeFile(t, "page", "")
	for _, name := range []string{"old.html", "page", "page"} {
		monagg(t, "report -o "+name+" prof", 0, "wrote "+name)
	}
}

func TestReportRefusals(t *testing.T) {
	enterJob(t, 4)
	monagg(t, "report -o prof/output.0.prof prof/output.1.prof", 2, "names a profile")
	writeFile(t, "job.log", readFile(t, "prof/output.0.prof"))
	monagg(t, "report -o job.log prof", 2, "would replace a file that is not a page")
	monagg(t, "report -o prof prof", 2, "is not a file")
	monagg(t, "report -o absent/report.html prof", 2, "no such file or directory")
	monagg(t, "report --view wire prof", 2, "unknown, not zero")
	monagg(t, "report --metric wait prof", 2, "unknown, not zero")
	monagg(t, "report --phase 9 prof", 2, "no phase")
	monagg(t, "report --comm none prof", 2, "no communicator")
}
