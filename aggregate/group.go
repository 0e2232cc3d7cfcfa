package aggregate

// groupBy partitions items by key, in order of first appearance.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var sizes []int
	index, groupOf := map[K]int{}, make([]int32, len(items))
	for at, item := range items {
		i := canonical(index, key(item), len(sizes))
		if i == len(sizes) {
			sizes = append(sizes, 0)
		}
		groupOf[at] = int32(i)
		sizes[i]++
	}
	groups, room := make([][]T, len(sizes)), make([]T, len(items))
	for i, size := range sizes {
		groups[i], room = room[:0:size], room[size:]
	}
	for at, i := range groupOf {
		groups[i] = append(groups[i], items[at])
	}
	return groups
}

// runsOf is groupBy for items whose equal keys are adjacent. It copies none.
func runsOf[T any, K comparable](items []T, key func(T) K) [][]T {
	runs, start := make([][]T, 0, len(items)), 0
	for end := 1; end <= len(items); end++ {
		if end == len(items) || key(items[end]) != key(items[start]) {
			runs, start = append(runs, items[start:end:end]), end
		}
	}
	return runs
}
