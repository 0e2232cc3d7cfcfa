package aggregate

import "sync"

// Memo holds results that were asked for before, by any goroutine.
type Memo struct{ results sync.Map }

// Recall returns the result of compute, which runs once for each key. A nil Memo holds nothing.
func Recall[T any](m *Memo, key any, compute func() T) T {
	if m == nil {
		return compute()
	}
	once, _ := m.results.LoadOrStore(key, sync.OnceValue(compute))
	return once.(func() T)()
}

// Cached returns a copy of the phase that works out each sum only once, for those who share it and change nothing.
// A run's own phases keep no sums, so that the room is free again as soon as the copy is.
func (p *Phase) Cached() *Phase {
	if p.Memo != nil {
		return p
	}
	cached := *p
	cached.Memo = &Memo{}
	return &cached
}
