package keeper

import (
	"sync"
	"time"
)

const (
	// maxWriters bounds the threads that a burst of flushes takes.
	maxWriters = 16
	// seatBytes is the counters that one seat is for. Their profile and its text take several times that.
	seatBytes = 512 << 10
	// senderPatience is how long a rank that does not finish its request may keep others waiting.
	senderPatience = time.Second
)

// turns bounds the memory of the profiles that are being made: many small ones at once, or one large.
type turns struct {
	queue sync.Mutex // held by the one that is taking seats
	seats chan struct{}
}

// take waits for a turn to decode so many bytes of counters, and returns the function that ends it.
func (t *turns) take(size int64) (end func()) {
	seats := min(1+size/seatBytes, maxWriters)
	t.queue.Lock()
	defer t.queue.Unlock()
	for range seats {
		t.seats <- struct{}{}
	}
	return sync.OnceFunc(func() {
		for range seats {
			<-t.seats
		}
	})
}

// takeToReceive is take for counters that are still on their way. It closes turn, and awaits the word that they are received.
func (t *turns) takeToReceive(size int64, turn chan<- struct{}, received <-chan error) (end func(), err error) {
	end = t.take(size)
	close(turn)
	select {
	case err = <-received:
		return end, err
	case <-time.After(senderPatience): // the rank may be stopped
		end()
		err = <-received
		return t.take(size), err
	}
}
