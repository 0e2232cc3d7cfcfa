package group

import (
	"cmp"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func TestGroupingAndSortingKeepTheOrderOfEquals(t *testing.T) {
	key := func(n int) int { return n / 100 }
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		items := r.Perm(500)[:1+r.IntN(40)]
		sorted := slices.SortedStableFunc(slices.Values(items), func(a, b int) int { return key(a) - key(b) })
		if got := SortedBy(items, key, cmp.Compare); !slices.Equal(got, sorted) {
			t.Fatalf("%v is sorted to %v", items, got)
		}
		groups := By(items, key)
		slices.SortFunc(groups, func(a, b []int) int { return a[0] - b[0] })
		if !reflect.DeepEqual(groups, By(sorted, key)) || !reflect.DeepEqual(groups, slices.Collect(Adjacent(sorted, key))) {
			t.Fatalf("%v is grouped as %v, and otherwise once it is sorted", items, groups)
		}
	}
}
