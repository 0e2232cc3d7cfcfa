package release

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gomon/internal/must"
	"gomon/workloads/mpitest"
)

// userDocs returns the text of README.md, gomon.h and the users' pages of docs/.
func userDocs(t *testing.T) (text string) {
	t.Helper()
	root := mpitest.Root(t)
	pages, err := filepath.Glob(filepath.Join(root, "docs/*.md"))
	must.Succeed(t, err)
	for _, path := range append(pages, filepath.Join(root, "README.md"), filepath.Join(root, "interpose/include/gomon.h")) {
		if filepath.Base(path) != "architecture.md" {
			text += must.Read(t, path)
		}
	}
	return text
}

var (
	// A word may offer choices, as in messages_{count,size}. A make target counts only after "make".
	docWord = regexp.MustCompile(`make [\w-]+|(?:\w|\{[\w,]+\})+`)
	choices = regexp.MustCompile(`^(.*?)\{(.*?)\}(.*)$`)
	// The docs give Open MPI's parameters as mpirun takes them, without the prefix of their variables.
	shownPart = regexp.MustCompile(`^make .*|^(?:symbol|\S+ variable) (?:OMPI_MCA_)?(\w+)`)
)

func expand(word string) (words []string) {
	parts := choices.FindStringSubmatch(word)
	if parts == nil {
		return []string{word}
	}
	for choice := range strings.SplitSeq(parts[2], ",") {
		words = append(words, expand(parts[1]+choice+parts[3])...)
	}
	return words
}

// documented returns the names that docs shows. Commands and flags always count, as they were read from the help.
func documented(names []string, docs string) []string {
	var words []string
	for _, word := range docWord.FindAllString(docs, -1) {
		words = append(words, expand(word)...)
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		part := shownPart.FindStringSubmatch(name)
		return part != nil && !slices.Contains(words, part[0]) && !slices.Contains(words, part[1])
	})
}

func TestOnlyDocumentedNamesAreRecorded(t *testing.T) {
	const docs = "Run `make bench-scale` with GOMON_SPOOL_SKIP and `--mca pml_enable 2`, test `MPI_Send`, and read `osc_{sent,recv}_{count,size}`."
	shown := []string{"make bench-scale", "shim's variable GOMON_SPOOL_SKIP", "shim's variable OMPI_MCA_pml_enable",
		"symbol MPI_Send", "MPI_T variable osc_recv_count SIZE", "command monagg top --once"}
	hidden := []string{"make bench", "make test", "shim's variable GOMON_SPOOL", "symbol PMPI_Send", "MPI_T variable osc_recv SIZE"}
	if diff := cmp.Diff(shown, documented(slices.Concat(shown, hidden), docs)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
