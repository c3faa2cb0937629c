package hierarchy_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/tagloom/tagloom/hierarchy"
)

func Example() {
	h, err := hierarchy.New().
		Tag("Location", "Address", "Hospital").
		Tag("Address", "Street", "City").
		TagSet("postal", "Address").
		Build()
	if err != nil {
		log.Fatal(err)
	}
	postal, err := h.TagSet("postal")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(h.Fine("Location"))
	fmt.Println(postal.Label("City"), postal.Label("Hospital"))
	fmt.Println(postal.Fine(hierarchy.Other))
	// Output:
	// [Street City Address-Other Hospital Location-Other]
	// Address O
	// [Hospital Location-Other FG-Other]
}

func ExampleRead() {
	_, err := hierarchy.Read(strings.NewReader(`tags:
  Location: [City, Hospital]
tagsets:
  news: {LOC: Locaton}`), "mine.yaml")
	fmt.Println(err)
	// Output: mine.yaml:4: the hierarchy has no tag "Locaton"; did you mean "Location"?
}

func ExampleHierarchy_Edit() {
	h, err := hierarchy.New().Tag("Location", "City", "Hospital").Build()
	if err != nil {
		log.Fatal(err)
	}
	whatIf, err := h.Edit().Unlink("Hospital", "Location").Tag("Organization", "Hospital").TagSet("news", "Location", "Organization").Build()
	if err != nil {
		log.Fatal(err)
	}
	if err := whatIf.Write(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// version: 1
	// tags:
	//   Location: [City]
	//   Organization: [Hospital]
	// tagsets:
	//   news: [Location, Organization]
}

func ExampleTagSet_AgreeWith() {
	h, err := hierarchy.New().Tag("Age", "Age>90").Tag("Date").Build()
	if err != nil {
		log.Fatal(err)
	}
	ages, err := h.TagSetOf("ages", "Age")
	if err != nil {
		log.Fatal(err)
	}
	for fine := range ages.AgreeWith([]string{"O", "Age"}) {
		fmt.Println(fine)
	}
	// Output:
	// [Date Age>90]
	// [Date Age-Other]
	// [FG-Other Age>90]
	// [FG-Other Age-Other]
}
