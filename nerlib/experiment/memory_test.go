package experiment_test

import (
	"runtime"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/experiment"
)

// A run is hundreds of trainings in one process.
func TestFinishedJobsGiveTheirMemoryBack(t *testing.T) {
	live := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // for what pools held
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc >> 20)
	}
	opts, before := quick(), live()
	opts.Models, opts.Hidden, opts.Epochs, opts.Batch = []nerlib.Kind{nerlib.MTL}, 100, 1, 32
	must(experiment.Integration(t.Context(), newWorkspace(t), "r", opts, []*data.Corpus{notes, news}, nil))
	if grown := live() - before; grown > 25 {
		t.Errorf("%d MiB stay live", grown)
	}
}
