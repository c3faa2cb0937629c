package plots

import (
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tagloom/tagloom/data/clinic"
	"github.com/tagloom/tagloom/hierarchy"
)

var galleryDir = flag.String("gallery", "", "save every sample figure in this folder, to look at")

// gallery returns figures of every kind, from small and plain to large and awkward.
func gallery(t testing.TB) map[string]*Figure {
	all := map[string]*Figure{
		"few-declared":   Hierarchy(clinic.Hierarchy(), false),
		"few-closed":     Hierarchy(clinic.Hierarchy(), true),
		"curve-0-epochs": Curve(curves(fourModels[:1], 1, 0)...),
		"curve-1-epoch":  Curve(curves(fourModels[:1], 1, 1)...),
		"no-collisions":  Collisions(collisions(fewTags, fourModels[:2])...),
		"stock":          figureOf(stockPlot()),
	}
	for _, set := range []struct {
		name         string
		tags, models []string
	}{
		{"few", fewTags, fourModels},
		{"many", numbered("TAG_", 57), fourModels},
		{"world", worldTags, []string{"модель", "模型", "per", "person", "name"}},
	} {
		for kind, f := range figuresOf(set.tags, set.models) {
			all[set.name+"-"+kind] = f
		}
		if set.name != "few" {
			h := dag(t, set.tags)
			all[set.name+"-declared"], all[set.name+"-closed"] = Hierarchy(h, false), Hierarchy(h, true)
		}
	}
	for _, name := range []string{"extension", "integration", "domains", "curve"} {
		all["run-"+name] = Experiment(storedRun(t, name))
	}
	empty := emptyFigures(t)
	for i, says := range slices.Sorted(maps.Keys(empty)) {
		all[fmt.Sprint("empty-", i)] = empty[says]
	}
	for _, name := range hierarchy.ReadyNames() {
		h, err := hierarchy.Ready(name)
		if err != nil {
			t.Fatal(err)
		}
		all[name+"-declared"], all[name+"-closed"] = Hierarchy(h, false), Hierarchy(h, true)
	}
	return all
}

func TestGallery(t *testing.T) {
	for name, f := range gallery(t) {
		t.Run(name, func(t *testing.T) {
			checkLayout(t, f)
			svgTexts(t, f)
			if *galleryDir == "" {
				return
			}
			for _, extension := range []string{".svg", ".png", ".pdf"} {
				if err := f.Save(filepath.Join(*galleryDir, name+extension)); err != nil {
					t.Error(err)
				}
			}
		})
	}
}
