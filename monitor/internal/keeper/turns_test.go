package keeper

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestLargeProfileIsMadeAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turns := turns{seats: make(chan struct{}, maxWriters)}
		endFirst, endSecond := turns.take(1000), turns.take(1000)
		var began atomic.Bool
		go func() {
			defer turns.take(1 << 30)()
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

func TestStoppedSenderGivesUpItsTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turns, resumed := turns{seats: make(chan struct{}, maxWriters)}, make(chan error)
		go func() {
			end, _ := turns.takeToReceive(1<<30, make(chan struct{}), resumed)
			end()
		}()
		synctest.Wait()
		end := turns.take(1000)
		if seated := len(turns.seats); seated != 1 {
			t.Errorf("%d seats are taken", seated)
		}
		end()
		close(resumed)
	})
}
