// Pack installs what make has built, or puts it in a tarball, together with the
// man pages, shell completion, module file and licences. It runs in the top
// folder of the source tree, for "make install" and "make dist".
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "pack:", err)
		os.Exit(1)
	}
}

func run() error {
	build := pflag.String("build", "build", "the `DIR` that holds the built files named as operands")
	version := pflag.String("version", "unknown", "the `VERSION` that they were built as")
	folder := pflag.String("install", "", "install into `DIR`")
	archive := pflag.String("tarball", "", "write `FILE`.tar.gz, with a top folder of the same name")
	pflag.Parse()
	if (*folder == "") == (*archive == "") {
		return errors.New("give either --install or --tarball")
	}
	files, err := gather(*build, pflag.Args(), *version)
	if err != nil {
		return err
	}
	floor, err := glibcFloor(filepath.Join(*build, library))
	if err != nil {
		return err
	}
	done := fmt.Sprintf("Installed gomon %s in %s", *version, *folder)
	if *archive == "" {
		err = files.install(*folder)
	} else {
		done, err = "Wrote "+*archive+tarballSuffix, files.writeTarball(*archive)
	}
	if err == nil {
		fmt.Printf("%s; the library needs glibc %s or later.\n", done, floor)
	}
	return err
}
