package keeper

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// maxWriters bounds the threads that a burst of flushes takes.
	maxWriters = 16
	// bytesPerWriter is the size of counters that weighs as one more writer. Their profile and its text take several times that.
	bytesPerWriter = 512 << 10
	// senderTimeout is how long a rank that does not finish its request may keep others waiting.
	senderTimeout = time.Second
)

// limiter bounds the memory of the profiles that are being made: many small ones at once, or one large.
type limiter struct{ writers *semaphore.Weighted }

// acquire waits until there is room to decode so many bytes of counters.
func (l limiter) acquire(size int64) (release func()) {
	weight := min(1+size/bytesPerWriter, maxWriters)
	_ = l.writers.Acquire(context.Background(), weight) // only the context makes it fail
	return sync.OnceFunc(func() { l.writers.Release(weight) })
}

// acquireAndReceive is acquire for counters that are still on their way. It closes admitted, and waits until they are received.
func (l limiter) acquireAndReceive(size int64, admitted chan<- struct{}, received <-chan error) (release func(), err error) {
	release = l.acquire(size)
	close(admitted)
	select {
	case err = <-received:
		return release, err
	case <-time.After(senderTimeout): // the rank may be stopped
		release()
		err = <-received
		return l.acquire(size), err
	}
}
