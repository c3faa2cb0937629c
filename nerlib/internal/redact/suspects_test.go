package redact

import (
	"slices"
	"testing"
)

func TestTheFloorFollowsWhatAModelMissesOnItsDevData(t *testing.T) {
	sure := slices.Repeat([]float64{1}, 990)
	for want, dev := range map[float64][]float64{
		0.01: nil, 0.02: sure, 0.004: append(slices.Repeat([]float64{0.004}, 10), sure...), 0.0005: append(make([]float64, 10), sure...),
	} {
		if got := Floor(dev); got != want {
			t.Errorf("it is %g, want %g", got, want)
		}
	}
}
