// Package group sorts, partitions and adds up long lists by a key, with few copies.
package group

import (
	"cmp"
	"iter"
	"slices"
)

// By partitions items by key, in order of first appearance. Where equal
// keys are adjacent already, the groups are parts of items and no copies.
func By[T any, K comparable](items []T, key func(T) K) [][]T {
	var sizes []int32
	var last K
	index, groupOf, current := map[K]int32{}, make([]int32, len(items)), int32(0)
	for at, item := range items {
		if k := key(item); at == 0 || k != last {
			last, current = k, Intern(index, k, int32(len(sizes)))
		}
		if int(current) == len(sizes) {
			sizes = append(sizes, 0)
		}
		groupOf[at] = current
		sizes[current]++
	}
	groups := make([][]T, len(sizes))
	if slices.IsSorted(groupOf) {
		for i, size := range sizes {
			groups[i], items = items[:size:size], items[size:]
		}
		return groups
	}
	room := make([]T, len(items))
	for i, size := range sizes {
		groups[i], room = room[:0:size], room[size:]
	}
	for at, i := range groupOf {
		groups[i] = append(groups[i], items[at])
	}
	return groups
}

// Adjacent yields each stretch of items with equal keys.
func Adjacent[S ~[]T, T any, K comparable](items S, key func(T) K) iter.Seq[S] {
	return func(yield func(S) bool) {
		for start, end := 0, 0; start < len(items); start = end {
			k := key(items[start])
			for end++; end < len(items) && key(items[end]) == k; {
				end++
			}
			if !yield(items[start:end:end]) {
				return
			}
		}
	}
}

// SortedBy returns items in the stable order of their keys: a copy, unless they are in it already.
// It takes each key once, since reaching into a large run's profiles costs more than comparing.
func SortedBy[T, K any](items []T, key func(T) K, compare func(a, b K) int) []T {
	if slices.IsSortedFunc(items, func(a, b T) int { return compare(key(a), key(b)) }) {
		return items
	}
	type entry struct {
		key K
		at  int
	}
	entries := make([]entry, len(items))
	for at, item := range items {
		entries[at] = entry{key(item), at}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(compare(a.key, b.key), a.at-b.at) })
	sorted := make([]T, len(items))
	for i, e := range entries {
		sorted[i] = items[e.at]
	}
	return sorted
}

// SortedBelow returns a copy of items in the stable order of their keys, which are from 0 to below limit. It takes linear time.
func SortedBelow[T any](items []T, key func(*T) int, limit int) []T {
	sorted, next := make([]T, len(items)), make([]int, limit+1)
	for i := range items {
		next[key(&items[i])+1]++
	}
	for k := range limit {
		next[k+1] += next[k]
	}
	for i := range items {
		at := &next[key(&items[i])]
		sorted[*at] = items[i]
		*at++
	}
	return sorted
}

// Merge sorts items in place, and adds up those that compare equal.
func Merge[T any](items []T, compare func(a, b T) int, add func(sum *T, item T)) []T {
	slices.SortFunc(items, compare)
	merged := items[:0]
	for _, item := range items {
		if last := len(merged) - 1; last >= 0 && compare(merged[last], item) == 0 {
			add(&merged[last], item)
		} else {
			merged = append(merged, item)
		}
	}
	return merged
}

// Intern returns the first value that was offered for key.
func Intern[K comparable, V any](values map[K]V, key K, value V) V {
	if first, found := values[key]; found {
		return first
	}
	values[key] = value
	return value
}

// Index returns the position of key's entry in a list. For a new key, it appends entry.
func Index[K comparable, V any](positions map[K]int, list *[]V, key K, entry V) int {
	at := Intern(positions, key, len(*list))
	if at == len(*list) {
		*list = append(*list, entry)
	}
	return at
}

// At returns the entry for key, which starts as zero.
func At[K comparable, V any](entries map[K]*V, key K) *V {
	entry := entries[key]
	if entry == nil {
		entry = new(V)
		entries[key] = entry
	}
	return entry
}

// Map converts each item. The result is never nil, so JSON has it as a list.
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Top returns the n largest items, largest first and equals in their order, and how many items there are.
func Top[T any](items iter.Seq[T], n int, compare func(a, b T) int) (top []T, count int) {
	trim := func() {
		slices.SortStableFunc(top, func(a, b T) int { return compare(b, a) })
		top = top[:min(n, len(top))]
	}
	var floor *T // the least of n items that have been seen
	for item := range items {
		count++
		if floor != nil && compare(item, *floor) <= 0 {
			continue
		}
		if top = append(top, item); n > 0 && len(top)/2 >= n {
			trim()
			floor = new(top[n-1])
		}
	}
	trim()
	return top, count
}
