package simd

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func rowsOf(w []float32, cols int) RowReader {
	return func(dst []float32, first int) error {
		copy(dst, w[first*cols:][:len(dst)])
		return nil
	}
}

// randomLayer returns the input and weights of a layer that is sometimes past a block's edge, and room for its output.
func randomLayer(r *rand.Rand) (a Matrix, w, bias []float32, c Matrix) {
	rows, inputs, outputs := r.IntN(20), 1+r.IntN(70)+r.IntN(8)/7*r.IntN(800), 1+r.IntN(140)
	return padded(r, rows, inputs), random(r, outputs*inputs, 1), random(r, outputs, 1), padded(r, rows, outputs)
}

// exactLayer returns a copy of c that holds a·wᵀ + bias.
func exactLayer(c, a Matrix, w, bias []float32) Matrix {
	c.Data = slices.Clone(c.Data)
	for i := range c.Rows {
		for j := range c.Cols {
			c.Row(i)[j] = plain.dotAll(a.Row(i), w[j*a.Cols:]) + bias[j]
		}
	}
	return c
}

// int8Layer is exactLayer in int8.
func int8Layer(k *kernels, c, a Matrix, w, bias []float32) Matrix {
	c.Data = slices.Clone(c.Data)
	p, _ := k.packInt8(a.Cols, rowsOf(w, a.Cols), bias)
	var q Quantized
	q.resize(k, a.Rows, a.Cols)
	for i := range a.Rows {
		q.SetRow(i, a.Row(i))
	}
	p.Apply(c, &q)
	return c
}

func TestPackedIsAProduct(t *testing.T) {
	everyKernel(t, func(t *testing.T, k *kernels, r *rand.Rand) {
		a, w, bias, c := randomLayer(r)
		want := exactLayer(c, a, w, bias)
		p, _ := k.pack(a.Cols, rowsOf(w, a.Cols), bias)
		p.Apply(c, a)
		near(t, fmt.Sprint(a.Rows, a.Cols, c.Cols), c.Data, want.Data, 1e-4)
	})
}

func TestInt8EqualsItsTwinToTheBit(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *kernels, r *rand.Rand) {
		a, w, bias, c := randomLayer(r)
		if r.IntN(3) == 0 { // rotated, these are all as large as can be, and would saturate
			clear(a.Data)
			clear(w)
			sixteenth := roundUp(a.Cols, 16) / 16
			for j := range sixteenth {
				for i := range a.Rows {
					a.Row(i)[j] = 1
				}
				for o := range bias {
					w[o*a.Cols+j] = float32(o%3 - 1)
				}
			}
		}
		near(t, fmt.Sprint(a.Rows, a.Cols, c.Cols), int8Layer(k, c, a, w, bias).Data, int8Layer(&plain, c, a, w, bias).Data, 0)
	})
}

func TestInt8KeepsSmallChannelsBesideAHugeOne(t *testing.T) {
	const inputs, outputs, huge = 768, 128, 77
	r := rand.New(rand.NewPCG(4, 0))
	w, bias := random(r, outputs*inputs, 1), random(r, outputs, 1)
	for o := range outputs {
		w[o*inputs+huge] = 0
	}
	// With no rotation a channel of 50 would leave an error of 50/127/√12, which is 11%.
	for size, limit := range map[float32]float64{0: 0.016, 50: 0.04} {
		a, c := padded(r, 12, inputs), NewMatrix(12, outputs)
		for i := range a.Rows {
			a.Row(i)[huge] = size
		}
		got, want := int8Layer(active, c, a, w, bias).Data, exactLayer(c, a, w, bias).Data
		Scale(got, got, -1)
		Add(got, got, want)
		if e := math.Sqrt(float64(plain.dotAll(got, got) / plain.dotAll(want, want))); !(e < limit) {
			t.Errorf("beside a channel of %g the error is %.3f, want under %g", size, e, limit)
		}
	}
}

func TestPackingReportsItsReadersError(t *testing.T) {
	fail := func([]float32, int) error { return io.ErrUnexpectedEOF }
	_, errFloat := Pack(4, fail, make([]float32, 4))
	_, errInt8 := PackInt8(4, fail, make([]float32, 4))
	if !errors.Is(errFloat, io.ErrUnexpectedEOF) || !errors.Is(errInt8, io.ErrUnexpectedEOF) {
		t.Error(errFloat, errInt8)
	}
}

func BenchmarkPacked(b *testing.B) {
	r := rand.New(rand.NewPCG(5, 0))
	for _, s := range [][3]int{{126, 768, 768}, {126, 768, 3072}, {126, 3072, 768}, {24, 768, 3072}} {
		a, c, w, bias := NewMatrix(s[0], s[1]), NewMatrix(s[0], s[2]), rowsOf(random(r, s[1]*s[2], 1), s[1]), make([]float32, s[2])
		copy(a.Data, random(r, len(a.Data), 1))
		var q Quantized
		q.Resize(a.Rows, a.Cols)
		for i := range a.Rows {
			q.SetRow(i, a.Row(i))
		}
		run := func(name string, product func()) {
			b.Run(fmt.Sprint(name, s), func(b *testing.B) {
				for b.Loop() {
					product()
				}
				b.ReportMetric(2*float64(s[0]*s[1]*s[2])*float64(b.N)/b.Elapsed().Seconds()/1e9, "GOP/s")
			})
		}
		floats, _ := Pack(a.Cols, w, bias)
		bytes, _ := PackInt8(a.Cols, w, bias)
		run("float32", func() { floats.Apply(c, a) })
		run("int8", func() { bytes.Apply(c, &q) })
	}
}

// Each lane's weights have one size, so that its runs end just below the limit, and the inputs are the largest of their signs.
func TestInt8IsExactAtTheLimitOfARun(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *kernels, r *rand.Rand) {
		const steps = 16
		width, size, sign := k.int8.width, 1+r.IntN(64), 1-2*r.IntN(2)
		p := &PackedInt8{k, 4 * steps, width, aligned((steps + 3) * width), nil}
		panel := p.panel(0)
		for j := range width {
			panel.Row(0)[j] = math.Float32frombits(uint32(-k.int8.zero * 4 * steps * size))
			panel.Row(steps + 1)[j] = 1
		}
		copy(asBytes(panel.Data[width:]), bytes.Repeat([]byte{byte(size)}, 4*steps*width))
		p.findRuns()
		var q Quantized
		q.resize(k, fewestRunRows, 4*steps)
		for i := range fewestRunRows {
			copy(asBytes(q.words.Row(i)), bytes.Repeat([]byte{byte(k.int8.zero + sign*largestByte)}, 4*steps))
			q.scales[i] = 1
		}
		c := NewMatrix(fewestRunRows, width)
		p.Apply(c, &q)
		near(t, fmt.Sprint("weights of ", size), c.Row(0), slices.Repeat([]float32{float32(sign * largestByte * size * 4 * steps)}, width), 0)
	})
}
