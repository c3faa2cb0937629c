//go:build unix

package format

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"strings"
	"syscall"
	"testing"
	"time"
)

// BenchmarkScale shows that time and memory are linear in Read, and that memory
// is flat in Stream. Run it with
//
//	go test ./data/format -run '^$' -bench Scale -benchtime 1x -cpu 1
func BenchmarkScale(b *testing.B) {
	const tokensInUnit = 10
	for _, f := range []struct{ name, unit string }{
		{"conll", "Ilsa\tB-PER\nVarn\tI-PER\ncame\tO\nto\tO\nTolvik\tB-LOC\non\tO\nthe\tO\nlate\tO\nferry\tO\n.\tO\n\n"},
		{"jsonl", `{"text":"Ilsa Varn came to Tolvik on the late ferry.","label":[[0,9,"PER"],[18,24,"LOC"]]}` + "\n"},
		{"word-tag", "Ilsa/B-PER Varn/I-PER came/O to/O Tolvik/B-LOC on/O the/O late/O ferry/O ./O\n"},
		{"rows", "Ilsa Varn came to Tolvik on the late ferry .\tB-PER I-PER O O B-LOC O O O O O\n"},
		{"literals", "('Ilsa Varn came to Tolvik on the late ferry.', {'entities': [(0, 9, 'PER'), (18, 24, 'LOC')]})\n"},
		{"enamex", `<ENAMEX TYPE="PER">Ilsa Varn</ENAMEX> came to <ENAMEX TYPE="LOC">Tolvik</ENAMEX> on the late ferry.` + "\n"},
		{"pubtator", "7|t|Ilsa Varn came\n7|a|to Tolvik on the late ferry.\n7\t0\t9\tIlsa Varn\tPER\n7\t18\t24\tTolvik\tLOC\n\n"},
		{"webanno", "#FORMAT=WebAnno TSV 3.3\n#T_SP=custom.Name|value\n#Text=Ilsa" + strings.Repeat(" ran", 9) + "\n1-1\t0-4\tIlsa\tPER\n" +
			strings.Repeat("1-2\t5-8\tran\t_\n", 9)},
		{"text", "Ilsa Varn came to Tolvik on the late ferry. "},
	} {
		for _, millions := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%dM", f.name, millions), func(b *testing.B) {
				tokens := millions * 1_000_000
				path := repeated(b, f.unit, tokens/tokensInUnit)
				b.Run("read", func(b *testing.B) {
					measure(b, tokens, func() int {
						c, _, err := Read(b.Context(), "large", []string{path}, Options{})
						if err != nil {
							b.Fatal(err)
						}
						return c.Stats().Tokens
					})
				})
				b.Run("stream", func(b *testing.B) {
					measure(b, tokens, func() (n int) {
						for p, err := range stream(b.Context(), path, Options{}) {
							if err != nil {
								b.Fatal(err)
							}
							for _, s := range p.Sentences {
								n += len(s.Tokens)
							}
						}
						return n
					})
				})
			})
		}
	}
}

func repeated(b *testing.B, unit string, times int) string {
	path := filepath.Join(b.TempDir(), "large.txt")
	f, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	defer f.Close()
	w := bufio.NewWriter(f)
	for range times {
		fmt.Fprint(w, unit)
	}
	if err := w.Flush(); err != nil {
		b.Fatal(err)
	}
	return path
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // which fails only for a wrong argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// measure reports the time a token and the largest heap seen, garbage included.
func measure(b *testing.B, tokens int, read func() int) {
	runtime.GC()
	done, peak := make(chan struct{}), make(chan uint64, 1)
	go func() {
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		for most := uint64(0); ; {
			metrics.Read(heap)
			most = max(most, heap[0].Value.Uint64())
			select {
			case <-done:
				peak <- most
				return
			case <-time.After(2 * time.Millisecond):
			}
		}
	}()
	start := processorTime()
	for b.Loop() {
		if n := read(); n != tokens {
			b.Errorf("read %d of %d tokens", n, tokens)
		}
	}
	close(done)
	b.ReportMetric((processorTime()-start).Seconds()/float64(b.N), "cpu-s")
	b.ReportMetric(float64(<-peak)/(1<<20), "peak-heap-MiB")
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*tokens), "ns/token")
}
