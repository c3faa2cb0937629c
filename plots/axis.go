package plots

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// An axis is a named range of values. It is a [plot.Ticker] of round numbers, where gonum's own might choose 30, 60 and 90.
type axis struct {
	name      string
	low, high float64
	leastStep float64 // between ticks
}

func percentAxis(name string) axis { return axis{name: name + " (%)", high: 100} }

// countAxis has ticks only at whole numbers.
func countAxis(name string, most int) axis { return axis{name, 0, float64(max(most, 1)), 1} }

// axisOver runs between round numbers that hold low and high, and are at least 1 apart.
func axisOver(name string, low, high float64) axis {
	step := roundStep(max(high-low, 1), 1)
	low = step * math.Floor(low/step)
	return axis{name, low, max(step*math.Ceil(high/step), low+step), 1}
}

// roundStep returns 1, 2 or 5 times a power of ten, to divide a span into about five parts.
func roundStep(span, least float64) float64 {
	const mostParts = 5.5
	power := max(least, math.Pow(10, math.Floor(math.Log10(span/mostParts))))
	for _, step := range []float64{power, 2 * power, 5 * power} {
		if span/step <= mostParts {
			return step
		}
	}
	return 10 * power
}

// Ticks takes its range from the plot, so the ticks follow when that is changed.
func (a axis) Ticks(low, high float64) (ticks []plot.Tick) {
	const mostTicks, rounding = 7, 1e-9
	step := roundStep(high-low, a.leastStep)
	first := math.Ceil(low/step - rounding)
	for i := range mostTicks {
		if value := (first + float64(i)) * step; value <= high+rounding*step {
			ticks = append(ticks, plot.Tick{Value: value, Label: tickLabel(value)})
		}
	}
	return ticks
}

func tickLabel(value float64) string {
	if value >= 1e6 && value < 1e9 {
		return tickLabel(value/1e6) + "M"
	}
	return strconv.FormatFloat(value, 'g', 6, 64)
}
