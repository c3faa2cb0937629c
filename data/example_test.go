package data_test

import (
	"fmt"
	"log"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
)

func ExampleTokenize() {
	for _, s := range data.Tokenize("Dr. Varn saw O'Brien. He is 93.").Sentences {
		fmt.Printf("%q\n", s.Words())
	}
	// Output:
	// ["Dr" "." "Varn" "saw" "O" "'" "Brien" "."]
	// ["He" "is" "93" "."]
}

func ExampleCutting_Annotate() {
	// A mark counts bytes, and an entity counts code points.
	d, err := data.ByClusters.Annotate("Åsa left Tromsø.", []data.Mark{{Start: 10, End: 17, Label: "City"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", d.Entities())
	// Output: [{Start:9 End:15 Label:City Text:Tromsø ByteStart:10 ByteEnd:17}]
}

func ExampleCorpus_Derive() {
	h, err := hierarchy.New().Tag("Name", "First Name", "Last Name").Tag("City").Build()
	if err != nil {
		log.Fatal(err)
	}
	notes := &data.Corpus{Name: "notes", Documents: []data.Document{data.FromWords(data.Words{
		Words: []string{"Ilsa", "Varn", "left", "Oslo"},
		Spans: []data.Span{{Start: 0, End: 1, Label: "First Name"}, {Start: 1, End: 2, Label: "Last Name"}, {Start: 3, End: 4, Label: "City"}},
	})}}
	names, err := notes.Derive("names", data.Derivation{Hierarchy: h, Only: []string{"Name"}})
	if err != nil {
		log.Fatal(err)
	}
	tagSet, err := names.TagSet(h)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(names.Documents[0].Entities())
	fmt.Printf("%q\n", tagSet.Fine("Name"))
	fmt.Printf("%q\n", tagSet.Fine(hierarchy.Other))
	// Output:
	// [{0 9 Name Ilsa Varn 0 9}]
	// ["First Name" "Last Name"]
	// ["Name-Other" "City" "FG-Other"]
}
