package plots_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/tagloom/tagloom/data/clinic"
	"github.com/tagloom/tagloom/plots"
)

func ExampleHierarchy() {
	var svg strings.Builder
	if err := plots.Hierarchy(clinic.Hierarchy(), true).Write(&svg, "svg"); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Count(svg.String(), "-Other</text>"), "tags were added by the closure")
	// Output: 5 tags were added by the closure
}
