package netpipe

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
)

// firstStamp ends the first message that a polled slot takes in a trial.
const firstStamp = 1

// label tells a message of an integrity check from all others.
type label struct{ sender, trial, round int }

// fill writes the message's own bytes, so that a stale, swapped or shifted one
// is caught as surely as a damaged one.
func (o Options) fill(message []byte, l label) {
	random := rand.NewPCG(uint64(l.trial), uint64(l.round*Ranks+l.sender))
	var word [8]byte
	for i := 0; i < len(message); i += len(word) {
		// No byte is 0, which is what a slot holds until its message arrives.
		binary.LittleEndian.PutUint64(word[:], random.Uint64()|0x0101010101010101)
		copy(message[i:], word[:])
	}
	if o.polled() {
		message[len(message)-1] = firstStamp
	}
}

// compare names the first byte of a message that is not as it was sent.
func compare(got, want []byte, l label) error {
	for i := range want {
		if got[i] != want[i] {
			return fmt.Errorf("integrity check failed at %d bytes: byte %d of message %d from rank %d is 0x%02x, not 0x%02x",
				len(want), i, l.round, l.sender, got[i], want[i])
		}
	}
	return nil
}
