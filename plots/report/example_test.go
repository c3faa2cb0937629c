package report_test

import (
	"log"
	"os"

	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/plots/report"
)

func ExampleOf() {
	h, err := hierarchy.New().Tag("Location", "City").TagSet("towns", "City").Build()
	if err != nil {
		log.Fatal(err)
	}
	if err := report.Of(h.TagSets()[0]).Write(os.Stdout, "md", "A tag-set"); err != nil {
		log.Fatal(err)
	}
	// Output:
	// # A tag-set
	//
	// | towns | stands for |
	// |---|---|
	// | City | City |
	// | O | Location-Other, FG-Other |
}

func ExampleOf_table() {
	if err := report.Of([][]string{{"model", "F1"}, {"hier", "91.2"}}).Write(os.Stdout, "md", "Scores"); err != nil {
		log.Fatal(err)
	}
	// Output:
	// # Scores
	//
	// | model | F1 |
	// |---|--:|
	// | hier | 91.2 |
}
