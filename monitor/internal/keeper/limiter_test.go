package keeper

import (
	"sync/atomic"
	"testing"
	"testing/synctest"

	"golang.org/x/sync/semaphore"
)

func TestLargeProfileIsMadeAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := limiter{semaphore.NewWeighted(maxWriters)}
		endFirst, endSecond := l.acquire(1000), l.acquire(1000)
		var began atomic.Bool
		go func() {
			defer l.acquire(1 << 30)()
			began.Store(true)
		}()
		for _, end := range []func(){endFirst, endSecond} {
			if synctest.Wait(); began.Load() {
				t.Error("it began beside a small one")
			}
			end()
		}
		if synctest.Wait(); !began.Load() {
			t.Error("it has not begun")
		}
	})
}

func TestStoppedSenderLetsOthersPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, resumed := limiter{semaphore.NewWeighted(maxWriters)}, make(chan error)
		go func() {
			end, _ := l.acquireAndReceive(1<<30, make(chan struct{}), resumed)
			end()
		}()
		synctest.Wait()
		end := l.acquire(1000)
		if !l.writers.TryAcquire(maxWriters - 1) {
			t.Fatal("the stopped sender still takes room")
		}
		l.writers.Release(maxWriters - 1)
		end()
		close(resumed)
	})
}
