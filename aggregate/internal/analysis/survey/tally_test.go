package survey

import (
	"strconv"
	"testing"
)

func TestOneUserCannotCrowdOutTheNamesOfOthers(t *testing.T) {
	sums := newTally(ByExecutable, 1)
	for i := range maxNames + 7 {
		sums.add("", 1000, &digest{Executable: strconv.Itoa(i)})
	}
	sums.add("", 1001, &digest{Executable: "honest"})
	if rows := sums.groups.rows; len(rows) != maxNames+2 || rows[others].Jobs != 7 || rows["honest"] == nil {
		t.Errorf("%d rows; %+v and %+v", len(rows), rows[others], rows["honest"])
	}
}
