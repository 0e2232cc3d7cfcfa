// Package boltfile checks a bbolt file before bbolt trusts it.
package boltfile

import (
	"encoding/binary"
	"fmt"
	"os"

	bolt "go.etcd.io/bbolt"
)

// The layout of bbolt's pages, in version 2 of its file format.
const (
	headerSize, elementSize = 16, 16
	branchPage, leafPage    = 1, 2
	bucketElement           = 1
)

// CheckPages makes sure that the pages form a tree, and that each holds what it
// claims. A loop or an absurd length would take bbolt to the end of its stack or
// memory, from which there is no recovery, and so would its own Tx.Check.
func CheckPages(tx *bolt.Tx, file *os.File) error {
	order, pageSize := binary.NativeEndian, uint64(tx.DB().Info().PageSize)
	if info, err := file.Stat(); err != nil {
		return err
	} else if info.Size() < tx.Size() {
		return fmt.Errorf("the file ends after %d of %d bytes", info.Size(), tx.Size())
	}
	used := make([]bool, uint64(tx.Size())/pageSize)
	for due := []uint64{uint64(tx.Cursor().Bucket().Root())}; len(due) > 0; due = due[1:] {
		id, sound := due[0], true
		read := func(offset, length uint64) []byte {
			b := make([]byte, length)
			if _, err := file.ReadAt(b, int64(id*pageSize+offset)); err != nil {
				sound = false
			}
			return b
		}
		header := read(0, headerSize)
		kind, count, span := order.Uint16(header[8:]), uint64(order.Uint16(header[10:])), uint64(order.Uint32(header[12:]))+1
		sound = sound && order.Uint64(header) == id && id < uint64(len(used)) && id+span <= uint64(len(used)) &&
			(kind == leafPage || kind == branchPage && count > 0)
		for page := id; sound && page < id+span; page++ {
			sound, used[page] = !used[page], true
		}
		elements := read(headerSize, count*elementSize)
		for i := uint64(0); sound && i < count; i++ {
			at := headerSize + i*elementSize
			word := func(n uint64) uint64 { return uint64(order.Uint32(elements[i*elementSize+4*n:])) }
			if kind == branchPage { // offset, key length, child
				sound = at+word(0)+word(1) <= span*pageSize
				due = append(due, order.Uint64(elements[i*elementSize+8:]))
				continue
			}
			value := at + word(1) + word(2) // flags, offset, key length, value length
			if sound = value+word(3) <= span*pageSize; sound && word(0)&bucketElement != 0 {
				if root := order.Uint64(read(value, 8)); root != 0 {
					due = append(due, root)
				} else { // a small bucket has its one page inline, after 16 bytes
					sound = word(3) >= 16+headerSize && isSoundLeaf(read(value+16, word(3)-16))
				}
			}
		}
		if !sound {
			return fmt.Errorf("page %d is invalid", id)
		}
	}
	if tx.Writable() && !isSoundFreeList(tx, file, used) {
		return fmt.Errorf("its list of free pages is invalid; the runs can still be read, and exported")
	}
	return nil
}

// isSoundFreeList reports whether a write would keep off the pages in use.
func isSoundFreeList(tx *bolt.Tx, file *os.File, used []bool) bool {
	const listInMeta, longList = 48, 0xffff
	pageSize, sound := uint64(tx.DB().Info().PageSize), true
	word := func(offset uint64) []byte {
		b := make([]byte, 8)
		_, err := file.ReadAt(b, int64(offset))
		sound = sound && err == nil
		return b
	}
	claim := func(page uint64) {
		if sound = sound && page > 1 && page < uint64(len(used)) && !used[page]; sound {
			used[page] = true
		}
	}
	order := binary.NativeEndian
	id := order.Uint64(word(uint64(tx.ID()-1)%2*pageSize + listInMeta)) // commits alternate between pages 0 and 1
	sound = order.Uint64(word(id*pageSize)) == id && sound
	sizes, at := word(id*pageSize+8), id*pageSize+headerSize
	for page := id; sound && page <= id+uint64(order.Uint32(sizes[4:])); page++ {
		claim(page)
	}
	count := uint64(order.Uint16(sizes[2:]))
	if count == longList {
		count, at = order.Uint64(word(at)), at+8
	}
	for i := uint64(0); sound && i < count; i++ {
		claim(order.Uint64(word(at + 8*i)))
	}
	return sound
}

func isSoundLeaf(page []byte) bool {
	order := binary.NativeEndian
	for i := range int(order.Uint16(page[10:])) {
		element := page[min(headerSize+i*elementSize, len(page)):]
		word := func(n int) int { return int(order.Uint32(element[4*n:])) }
		if len(element) < elementSize || word(1)+word(2)+word(3) > len(element) {
			return false
		}
	}
	return order.Uint16(page[8:]) == leafPage
}
