package transformer

import (
	"flag"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

var modelFolder = flag.String("folder", "", "of a model for the benchmarks, in place of a random one of BERT-base's size")

func baseWeights(b *testing.B) *Weights {
	if *modelFolder != "" {
		return openFolder(b, *modelFolder, "model.safetensors")
	}
	c := tiny
	c.Layers, c.Width, c.Heads, c.Inner = 12, 768, 12, 3072
	return must(readBytes(c, randomBERT(c).file()))
}

func ignore(int, Output) error { return nil }

// peakRate returns the operations a second of all threads together, at the best of a few tries.
func peakRate(precision Precision) (best float64) {
	peak := map[Precision]func() int{Float32: simd.Peak, Int8: simd.PeakInt8}[precision]
	for range 5 {
		var operations atomic.Int64
		var threads sync.WaitGroup
		start := time.Now()
		for range runtime.GOMAXPROCS(0) {
			threads.Go(func() {
				for time.Since(start) < 40*time.Millisecond {
					operations.Add(int64(peak()))
				}
			})
		}
		threads.Wait()
		best = max(best, float64(operations.Load())/time.Since(start).Seconds())
	}
	return best
}

// BenchmarkRun reads sentences of 5 to 54 subwords. Its share of the peak counts only
// the operations of the layers' weights, against the time of everything.
func BenchmarkRun(b *testing.B) {
	w := baseWeights(b)
	c, lengths, subwords := w.Config, make([]int, 200), 0
	for i := range lengths {
		lengths[i] = 5 + i*17%50
		subwords += lengths[i]
	}
	sequences := randomSequences(c, lengths...)
	for _, precision := range []Precision{Int8, Float32} {
		b.Run(string(precision), func(b *testing.B) {
			m := must(New(w, Options{Precision: precision}))
			for b.Loop() {
				if err := m.Run(b.Context(), sequences, Mean, 0, ignore); err != nil {
					b.Fatal(err)
				}
			}
			rate := float64(subwords*b.N) / b.Elapsed().Seconds()
			operations := rate * float64(2*c.Layers*c.Width*(4*c.Width+2*c.Inner))
			b.ReportMetric(rate, "subwords/s")
			b.ReportMetric(operations/1e9, "GOP/s")
			if peak := peakRate(precision); peak > 0 {
				b.ReportMetric(100*operations/peak, "%peak")
			}
		})
	}
}

// BenchmarkFirstSentence packs the weights into memory that is new to the process, and reads one sentence.
func BenchmarkFirstSentence(b *testing.B) {
	w := baseWeights(b)
	for _, precision := range []Precision{Int8, Float32} {
		b.Run(string(precision), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				b.StopTimer()
				runtime.GC() // a model's pool of batches outlives one collection
				debug.FreeOSMemory()
				b.StartTimer()
				if err := must(New(w, Options{Precision: precision})).Run(b.Context(), randomSequences(w.Config, 25), Mean, 0, ignore); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
