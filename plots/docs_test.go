package plots

import (
	"bytes"
	"flag"
	"os"
	"regexp"
	"testing"

	"github.com/tagloom/tagloom/data/clinic"
)

var update = flag.Bool("update", false, "redraw the figures in docs/images")

func TestDocsImagesAreCurrent(t *testing.T) {
	for name, closed := range map[string]bool{"hierarchy": false, "closure": true} {
		path, want := "../docs/images/"+name+".svg", written(t, Hierarchy(clinic.Hierarchy(), closed), "svg")
		if *update {
			if err := os.WriteFile(path, want, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		// Only the words are compared, since processors round coordinates differently.
		words := func(svg []byte) string {
			return string(bytes.Join(bytes.Fields(markup.ReplaceAll(svg, nil)), []byte(" ")))
		}
		if got, err := os.ReadFile(path); err != nil || words(got) != words(want) {
			t.Errorf("%s is out of date (%v); run go test ./plots -update", path, err)
		}
	}
}

var markup = regexp.MustCompile(`<[^>]*>`)
