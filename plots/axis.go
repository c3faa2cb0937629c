package plots

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// An axis is a range of values with its ticks.
type axis struct {
	name      string
	low, high float64
	ticks     []float64
}

func percentAxis(name string) axis {
	return axis{name + " (%)", 0, 100, []float64{0, 20, 40, 60, 80, 100}}
}

// axisUpTo runs from 0 to high, or to 1 if high is no more than 0.
func axisUpTo(name string, high float64) axis {
	if high <= 0 {
		high = 1
	}
	a := axis{name: name, high: min(max(high, 1e-9), 1e30)}
	for _, tick := range (plot.DefaultTicks{}).Ticks(0, a.high) {
		if !tick.IsMinor() {
			a.ticks = append(a.ticks, tick.Value)
		}
	}
	return a
}

// countAxis has ticks only at whole numbers.
func countAxis(name string, most int) axis {
	a := axis{name: name, high: float64(max(most, 1))}
	step := math.Pow(10, max(0, math.Floor(math.Log10(a.high/5))))
	for _, times := range []float64{1, 2, 5, 10} {
		if a.high/(step*times) <= 5 {
			step *= times
			break
		}
	}
	for tick := 0.0; tick <= a.high; tick += step {
		a.ticks = append(a.ticks, tick)
	}
	return a
}

// share returns how far along the axis a value lies, from 0 to 1.
func (a axis) share(value float64) float64 { return unit((value - a.low) / (a.high - a.low)) }

func tickLabel(value float64) string {
	if value >= 1e6 && value < 1e9 {
		return tickLabel(value/1e6) + "M"
	}
	return strconv.FormatFloat(value, 'g', 6, 64)
}
