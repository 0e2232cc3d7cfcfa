package hangview

import (
	"strings"
	"testing"

	"gomon/aggregate/internal/analysis/hang"
)

func TestAnswerIsShort(t *testing.T) {
	report := &hang.Report{Verdict: hang.Stalled, Suspects: []int{0}, Causes: make([]hang.Cause, 10)}
	for rank := range 1000 {
		report.Groups = append(report.Groups, hang.Group{Ranks: []int{rank}})
	}
	if text := Text(report); strings.Count(text, "\n") > 19 || !strings.Contains(text, "988 more ranks") {
		t.Error(text)
	}
}
