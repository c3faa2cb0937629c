package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestRoughProductsAreNearTheExactOnesAndTheSameOnEveryKernel(t *testing.T) {
	defer func(was *kernels) { active = was }(active)
	rng := rand.New(rand.NewPCG(1, 2))
	random := func(rows, cols int) Matrix {
		m := NewMatrix(rows, cols)
		for i := range m.Data {
			m.Data[i] = float32(rng.NormFloat64())
		}
		return m
	}
	for range 40 {
		rows, depth, cols := 1+rng.IntN(80), 1+rng.IntN(150), 1+rng.IntN(150)
		a, b, bias := random(rows, depth), random(depth, cols), random(1, cols).Row(0)
		aT, exact := NewMatrix(depth, rows), NewMatrix(rows, cols)
		Transpose(aT, a)
		MulAdd(exact, Repeat(bias, rows), a, b)
		var first []float32
		for _, active = range append(supported(), &plain) {
			for _, transposed := range []bool{false, true} {
				var left Rough
				var panel Panel
				left.Resize(rows, depth)
				left.SetRows(0, a, &panel)
				for i := 0; i < rows && transposed; i += PanelWidth() {
					left.SetColumns(i, aT.ColRange(i, min(rows, i+PanelWidth())), &panel)
				}
				c := NewMatrix(rows, cols)
				for j := 0; j < cols; j += PanelWidth() {
					end := min(cols, j+PanelWidth())
					panel.Multiply(c.ColRange(j, end), &left, b.ColRange(j, end), bias[j:end])
				}
				if first == nil {
					first = c.Data
				}
				for i := range rows {
					for j, want := range exact.Row(i) {
						if got := c.Row(i)[j]; math.Abs(float64(got-want)) > 0.1*math.Sqrt(float64(depth)) || got != first[i*c.Stride+j] {
							t.Fatalf("%s, transposed %t: got %g, where the first kernel has %g and the exact product %g",
								active.name, transposed, got, first[i*c.Stride+j], want)
						}
					}
				}
			}
		}
	}
}
