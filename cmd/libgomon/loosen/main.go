// Loosen edits libgomon.so so that musl's loader accepts it as a preload:
//
//	loosen LIBRARY
//
// musl refuses to start a program if a preload needs a library or a symbol that
// only glibc has, and which those are depends on the compiler and on glibc's
// release. So every import becomes weak, and the need for glibc's loader goes.
// Under glibc nothing changes: libc needs the loader itself, and the imports'
// versions are still checked. The linker cannot do this, since it takes nothing
// from libc_nonshared.a for a weak reference.
package main

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"slices"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: loosen LIBRARY")
		os.Exit(2)
	}
	if err := loosen(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "loosen:", err)
		os.Exit(1)
	}
}

func loosen(path string) error {
	before, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := elf.NewFile(bytes.NewReader(before))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	image := slices.Clone(before)
	content := func(name string) []byte {
		section := file.Section(name)
		return image[section.Offset:][:section.Size]
	}

	const infoAt, sectionAt = 4, 6 // in an Elf64_Sym
	for symbol := range slices.Chunk(content(".dynsym"), elf.Sym64Size) {
		info := symbol[infoAt]
		if elf.ST_BIND(info) == elf.STB_GLOBAL && elf.SectionIndex(file.ByteOrder.Uint16(symbol[sectionAt:])) == elf.SHN_UNDEF {
			symbol[infoAt] = elf.ST_INFO(elf.STB_WEAK, elf.ST_TYPE(info))
		}
	}

	const entrySize, valueAt = 16, 8 // of an Elf64_Dyn
	dynamic := content(".dynamic")
	kept := dynamic[:0]
	for entry := range slices.Chunk(dynamic, entrySize) {
		tag, value := elf.DynTag(file.ByteOrder.Uint64(entry)), file.ByteOrder.Uint64(entry[valueAt:])
		if tag != elf.DT_NEEDED || !bytes.HasPrefix(content(".dynstr")[value:], []byte("ld-linux")) {
			kept = append(kept, entry...)
		}
	}
	clear(dynamic[len(kept):])

	if bytes.Equal(image, before) {
		return nil // Go has not linked it again, and a job may have it mapped
	}
	return os.WriteFile(path, image, 0o644) //nolint:gosec // the file keeps its mode
}
