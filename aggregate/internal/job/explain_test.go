package job

import (
	"strings"
	"testing"
)

func TestAdviceCanBeCopiedIntoAShell(t *testing.T) {
	for output, want := range map[string]string{"/a/prof/output": "-o /a/prof on", "/it's $HOME/output": `-o '/it'\''s $HOME' on`} {
		if got := (&Job{Output: output}).WhyMissing(1)[0]; !strings.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
}
