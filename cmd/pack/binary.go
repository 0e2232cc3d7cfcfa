package main

import (
	"debug/buildinfo"
	"debug/elf"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// The README among Go's fonts is their licence.
var licenceName = regexp.MustCompile(`(?i)(^|/)(licen[cs]e|copying|notice|patents)(\.txt|\.md)?$|gofont/ttfs/README$`)

// licencesOf finds the licences of Go and of the modules that are linked into
// a binary. It maps the names that they are to have to their paths.
func licencesOf(binary string) (map[string]string, error) {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return nil, err
	}
	// Go's own terms are those of x/sys, and distributions move the file out of GOROOT.
	const likeGo = "golang.org/x/sys"
	args := []string{"list", "-m", "-f", "{{.Path}} {{.Dir}}", likeGo}
	for _, module := range info.Deps {
		args = append(args, module.Path)
	}
	list := exec.Command("go", args...)
	list.Stderr = os.Stderr
	listing, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	licences := map[string]string{}
	for line := range strings.Lines(string(listing)) {
		module, dir, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if module == likeGo {
			licences["go/LICENSE"] = dir + "/LICENSE"
		}
		found := false
		err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && licenceName.MatchString(path) {
				licences[module+"/"+path], found = dir+"/"+path, true
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		if !found {
			return nil, fmt.Errorf("%s is linked into %s, but has no licence in %s", module, binary, dir)
		}
	}
	return licences, nil
}

// glibcFloor returns the newest version of glibc that a library's symbols name.
func glibcFloor(library string) (string, error) {
	file, err := elf.Open(library)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	symbols, err := file.DynamicSymbols() // ImportedSymbols leaves out weak ones
	floor := []int{2, 0}
	for _, symbol := range symbols {
		version := make([]int, 2)
		if _, err := fmt.Sscanf(symbol.Version, "GLIBC_%d.%d", &version[0], &version[1]); err == nil && slices.Compare(version, floor) > 0 {
			floor = version
		}
	}
	return fmt.Sprintf("%d.%d", floor[0], floor[1]), err
}
