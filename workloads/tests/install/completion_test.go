package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gomon/workloads/mpitest"
)

// Real shells, on a terminal, are given a line and a tab.
func TestCompletion(t *testing.T) {
	cases := [][2]string{
		{"matr", "matrix"},
		{"matrix --form", "matrix|--format"},
		{"matrix --format cs", "matrix|--format|csv"},
		{"matrix --format=cs", "matrix|--format=csv"},
		{"matrix --lenient --kind rm", "matrix|--lenient|--kind|rma"},
		{"matrix --format=csv two", "matrix|--format=csv|two words.prof"},
		{"--metric ms", "--metric|msgs"},
		{"two", "two words.prof"},
		{"history tre", "history|trend"},
		{"history add --nam", "history|add|--name"},
		{"history rm two", "history|rm|two"},
		{"completion z", "completion|zsh"},
		{"run -o t", "run|-o|target"},
		{"run -- monag", "run|--|monagg"},
		{"run -- unheard-of -n 4 two", "run|--|unheard-of|-n|4|two words.prof"},
	}
	for name, start := range map[string][2]string{
		"bash":      {"bash --norc", "source <(monagg completion bash)"},
		"zsh":       {"zsh -f", "bindkey -e; autoload compinit; compinit -uD; source <(monagg completion zsh)"},
		"zsh fpath": {"zsh -f", "bindkey -e; monagg completion zsh >_monagg; fpath+=$PWD; autoload compinit; compinit -uD"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			shell(t, dir, "mkdir target; touch 'two words.prof'")
			args := []string{"zsh", "-f", filepath.Join(mpitest.Root(t), "workloads/tests/install/testdata/tab.zsh"), start[0], start[1]}
			want := ""
			for _, c := range cases {
				args, want = append(args, "monagg "+c[0]), want+"monagg|"+c[1]+"|\n"
			}
			path := "PATH=" + filepath.Dir(mpitest.Monagg(t)) + ":" + os.Getenv("PATH")
			result := mpitest.Run(t, mpitest.Job{Args: args, Env: []string{path}, Dir: dir, Bare: true})
			// The shells differ in what they put after a flag or a folder.
			got := strings.NewReplacer("=|", "|", "/|", "|").Replace(result.Stdout)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-want +got):\n%s\n%s", diff, result.Stderr)
			}
		})
	}
}

func TestCompletionOfAnotherShell(t *testing.T) {
	result := mpitest.Run(t, mpitest.Job{Args: []string{mpitest.Monagg(t), "completion", "fish"}, Bare: true, MayFail: true})
	if result.Status != 2 || result.Stdout != "" || !strings.Contains(result.Stderr, "bash or zsh") {
		t.Errorf("got %+v", result.Output)
	}
}
