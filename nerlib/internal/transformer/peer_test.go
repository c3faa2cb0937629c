package transformer

import (
	"encoding/json"
	"flag"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

var pretrained = flag.String("pretrained", "", "names on the hub, parted by spaces, to compare in place of tiny random models")

func peerPython(t *testing.T) string {
	python := os.Getenv("TAGLOOM_PEER_PYTHON")
	if python == "" && os.Getenv("CI") == "true" {
		t.Fatal("TAGLOOM_PEER_PYTHON is not set")
	}
	if python == "" {
		t.Skip("TAGLOOM_PEER_PYTHON does not name a Python with torch and transformers")
	}
	return python
}

func openFolder(t testing.TB, folder, weights string) *Weights {
	t.Helper()
	config := must(ParseConfig(must(os.ReadFile(filepath.Join(folder, "config.json")))))
	file := must(os.Open(filepath.Join(folder, weights)))
	t.Cleanup(func() { file.Close() })
	return must(readFile(config, file, must(file.Stat()).Size()))
}

func TestStatesAgreeWithPython(t *testing.T) {
	root := t.TempDir()
	args := append([]string{filepath.Join("testdata", "peer.py"), root}, strings.Fields(*pretrained)...)
	if log, err := exec.Command(peerPython(t), args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	folders := must(os.ReadDir(root))
	if len(folders) == 0 {
		t.Fatal("Python wrote no model")
	}
	for _, folder := range folders {
		t.Run(folder.Name(), func(t *testing.T) { compareWithPython(t, filepath.Join(root, folder.Name())) })
	}
}

func compareWithPython(t *testing.T, folder string) {
	var cases []struct {
		IDs []int32
		result
	}
	if err := json.Unmarshal(must(os.ReadFile(filepath.Join(folder, "expected.json"))), &cases); err != nil || len(cases) == 0 {
		t.Fatal(len(cases), err)
	}
	var sequences [][]int32
	var want result
	for _, c := range cases {
		sequences = append(sequences, c.IDs)
		want.extend(c.result)
	}
	w := openFolder(t, folder, "model.safetensors")
	exact, rounded := runAll(t, w, Options{}, sequences), runAll(t, w, Options{Precision: Int8}, sequences)
	gap := max(largestGap(exact.Last, want.Last), largestGap(normalized(exact.Mean, want.Mean), normalized(want.Mean, want.Mean)),
		largestGap(exact.Logits, want.Logits))
	share := relativeError(rounded.Mean, want.Mean)
	t.Logf("float32 is within %.1e, and int8's mean states within %.1f%%", gap, 100*share)
	if !(gap < 1e-3 && (share < 0.06 || *pretrained != "")) { // bench/encoders.py measures what int8 costs those
		t.Error("want 1e-3 and 6%")
	}
	var alone result
	for _, ids := range sequences {
		alone.extend(runAll(t, w, Options{Precision: Int8, Threads: 1}, [][]int32{ids}))
	}
	if !reflect.DeepEqual(alone, rounded) {
		t.Error("the bits depend on the batch")
	}
	if _, err := os.Stat(filepath.Join(folder, "gradients.safetensors")); err == nil {
		compareTuning(t, w, openFolder(t, folder, "gradients.safetensors"), sequences, want)
	}
}

// normalized divides rows by the largest magnitude in those of a reference, if that is above 20. Between its layers, ModernBERT-base
// has states of up to 44,000, where neighbouring float32 numbers are 0.004 apart.
func normalized(rows, reference [][]float32) (scaled [][]float32) {
	for i, row := range rows {
		scaled = append(scaled, make([]float32, len(row)))
		copy(scaled[i], row)
		if largest := max(slices.Max(reference[i]), -slices.Min(reference[i])); largest > 20 {
			simd.Scale(scaled[i], row, 1/largest)
		}
	}
	return scaled
}

func largestGap(got, want [][]float32) (gap float64) {
	if len(got) != len(want) {
		return math.Inf(1)
	}
	for i, row := range want {
		for j, x := range row {
			gap = max(gap, math.Abs(float64(got[i][j]-x)))
		}
	}
	return gap
}

func relativeError(got, want [][]float32) float64 {
	var wrong, whole float64
	for i, row := range want {
		for j, x := range row {
			wrong += float64((got[i][j] - x) * (got[i][j] - x))
			whole += float64(x * x)
		}
	}
	return math.Sqrt(wrong / whole)
}
