package main

import (
	_ "embed" // for the files that are written by hand
	"os"
	"path/filepath"
	"strings"

	"gomon/aggregate/cli"
	"gomon/internal/manual"
)

const (
	library = "lib/libgomon.so"
	docs    = "share/doc/gomon/"
)

var (
	//go:embed files/libgomon.7
	libraryPage string
	//go:embed files/monbench.1
	monbenchPage string
	//go:embed files/modulefile
	moduleFile string
	//go:embed files/modulefile-site
	siteModuleFile string
)

// gather returns all that an installation holds.
func gather(build string, built []string, version string) (tree, error) {
	monagg := cli.Manual()
	files := tree{
		"share/bash-completion/completions/monagg": manual.Bash(monagg),
		"share/zsh/site-functions/_monagg":         manual.Zsh(monagg),
		"share/man/man7/libgomon.7":                strings.ReplaceAll(libraryPage, "@VERSION@", manual.Roff(version)),
		"share/man/man1/monbench.1":                strings.ReplaceAll(monbenchPage, "@VERSION@", manual.Roff(version)),
		// A tag may have a slash in it.
		"share/modulefiles/gomon/" + strings.ReplaceAll(version, "/", "-"):      moduleFile,
		"share/modulefiles/gomon-site/" + strings.ReplaceAll(version, "/", "-"): siteModuleFile,
	}
	for name, page := range manual.Pages(monagg, version) {
		files["share/man/man1/"+name] = page
	}

	copies := map[string]string{"include/gomon.h": "interpose/include/gomon.h"}
	pages, _ := filepath.Glob("docs/*.*") // fails only for a bad pattern
	for _, path := range append(pages, "README.md", "LICENSE") {
		copies[docs+path] = path
	}
	for _, name := range built {
		copies[name] = filepath.Join(build, name)
		licences, err := licencesOf(copies[name])
		if err != nil {
			return nil, err
		}
		for name, path := range licences {
			copies[docs+"licenses/"+name] = path
		}
	}
	for name, path := range copies {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files[name] = string(content)
	}
	return files, nil
}
