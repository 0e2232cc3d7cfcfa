package survey

import (
	"strconv"
	"testing"
)

func TestOneUserCannotCrowdOutTheNamesOfOthers(t *testing.T) {
	sums := NewTally(ByExecutable, 1, strconv.Itoa)
	for i := range maxNames + 7 {
		sums.Add("", 1000, &Digest{Executable: strconv.Itoa(i)})
	}
	sums.Add("", 1001, &Digest{Executable: "honest"})
	if rows := sums.groups.rows; len(rows) != maxNames+2 || rows[others].Jobs != 7 || rows["honest"] == nil {
		t.Errorf("%d rows; %+v and %+v", len(rows), rows[others], rows["honest"])
	}
}
