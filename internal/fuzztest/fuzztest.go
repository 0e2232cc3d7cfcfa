// Package fuzztest gives a fuzz target seeded mutants of its seeds, so that a plain
// "go test" tries the same inputs each time and needs no instrumented build.
package fuzztest

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"
)

// Run checks the seeds and their mutants. It makes so many, times GOMON_TEST_FUZZ if that is set.
func Run(f *testing.F, mutants int, check func(*testing.T, []byte), seeds ...[]byte) {
	f.Helper()
	if text := os.Getenv("GOMON_TEST_FUZZ"); text != "" {
		factor, err := strconv.Atoi(text)
		if err != nil {
			f.Fatal("GOMON_TEST_FUZZ:", err)
		}
		mutants *= factor
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	random := rand.New(rand.NewPCG(1, 9))
	for i := range mutants {
		data := slices.Clone(seeds[i%len(seeds)])
		mutate := mutateText
		if bytes.IndexByte(data, 0) >= 0 {
			mutate = mutateBinary
		}
		for n := 1 + random.IntN(3); n > 0 && len(data) > 0; n-- {
			data = mutate(random, data)
		}
		f.Add(data)
	}
	f.Fuzz(check)
}

var edges = []uint64{0, 1, 2, 3, 64, 65, 255, 1<<16 - 1, 1<<24 - 1, 1 << 24, 1<<31 - 1, 1 << 31, 1<<32 - 1, 1<<59 - 1, 1<<63 - 1, 1<<64 - 1}

func pick[T any](random *rand.Rand, list []T) T { return list[random.IntN(len(list))] }

func mutateBinary(random *rand.Rand, data []byte) []byte {
	at := random.IntN(len(data))
	for tries := 20; tries > 0 && data[at] == 0; tries-- { // padding means nothing
		at = random.IntN(len(data))
	}
	switch random.IntN(16) {
	case 0:
		return data[:at]
	case 1, 2, 3, 4:
		copy(data[at&^3:], binary.LittleEndian.AppendUint32(nil, uint32(pick(random, edges))))
	case 5, 6:
		copy(data[at&^7:], binary.LittleEndian.AppendUint64(nil, pick(random, edges)))
	default:
		data[at] ^= 1 << random.IntN(8)
	}
	return data
}

var word = regexp.MustCompile(`[\w-]+`)

func mutateText(random *rand.Rand, data []byte) []byte {
	lines := bytes.SplitAfter(data, []byte("\n"))
	at := random.IntN(len(lines))
	words := word.FindAllIndex(lines[at], -1)
	replace := func(with []byte) {
		span := pick(random, words)
		lines[at] = slices.Concat(lines[at][:span[0]], with, lines[at][span[1]:])
	}
	switch choice := random.IntN(10); {
	case choice == 0 || words == nil:
		lines = slices.Delete(lines, at, at+1)
	case choice == 1:
		lines = slices.Insert(lines, at, pick(random, lines))
	case choice == 2:
		lines[at] = mutateBinary(random, lines[at])
	case choice <= 4:
		if others := word.FindAll(pick(random, lines), -1); others != nil {
			replace(pick(random, others))
		}
	case choice <= 6:
		replace(strconv.AppendInt(nil, random.Int64N(5), 10))
	default:
		replace(strconv.AppendUint(nil, pick(random, edges), 10))
	}
	return bytes.Join(lines, nil)
}
