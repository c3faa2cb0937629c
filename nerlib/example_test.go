package nerlib_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// marked returns a corpus that says one sentence many times.
func marked(name, sentence string, spans ...data.Span) *data.Corpus {
	words := data.Words{Words: strings.Fields(sentence), Spans: spans}
	return &data.Corpus{Name: name, Documents: []data.Document{data.FromWords(slices.Repeat([]data.Words{words}, 40)...)}}
}

// One corpus marks whole names and no cities, the other first names and cities.
// The model learns from both, and answers in either tag-set.
func ExampleTrain() {
	ctx, sentence := context.Background(), "Ilsa Varn left Tolvik"
	people := marked("people", sentence, data.Span{Start: 0, End: 2, Label: "Name"})
	letters := marked("letters", sentence, data.Span{Start: 0, End: 1, Label: "First"}, data.Span{Start: 3, End: 4, Label: "City"})
	h := must(hierarchy.New().Tag("Name", "First", "Last").Tag("City").Build())

	m := must(nerlib.Train(ctx, nerlib.Config{Hierarchy: h, Hidden: 8, Batch: 8, Rate: 0.02}, people, letters))
	for _, tagSet := range m.TagSets() {
		for _, e := range must(m.Tag(ctx, sentence, nerlib.Options{TagSet: tagSet})).Entities {
			fmt.Printf("%s: %s is a %s\n", tagSet, e.Text, e.Label)
		}
	}
	// Output:
	// people: Ilsa Varn is a Name
	// letters: Ilsa is a First
	// letters: Tolvik is a City
}

// stored returns a tiny Hier model, trained on synthetic notes in the tag-sets T1 and T2.
func stored() *nerlib.Model {
	return must(nerlib.Load(must(os.ReadFile("testdata/version1.safetensors")), nerlib.LoadOptions{}))
}

func ExampleModel_Marginals() {
	m := must(stored().Marginals(context.Background(), "Ilsa Varn lives in Tolvik", nerlib.Options{TagSet: "T3"}))
	fmt.Println(m.Tags)
	for t, token := range m.Tokens {
		fmt.Printf("%.1f %s\n", m.Marginals[t], token)
	}
	fmt.Println(m.Warnings[0])
	// Output:
	// [O PER LOC DATE]
	// [0.0 1.0 0.0 0.0] Ilsa
	// [0.0 1.0 0.0 0.0] Varn
	// [1.0 0.0 0.0 0.0] lives
	// [1.0 0.0 0.0 0.0] in
	// [0.0 0.0 1.0 0.0] Tolvik
	// hier cannot predict DATE: none of its training corpora marks that
}

// T2 marks no hospitals, so its Other allows one, and the model is free to see one.
func ExampleModel_Explain() {
	t2 := marked("T2", "we saw Ilsa Varn at Mercy", data.Span{Start: 2, End: 3, Label: "First"}, data.Span{Start: 3, End: 4, Label: "Last"})
	e := must(stored().Explain(context.Background(), t2, 0, nerlib.Options{}))
	fmt.Println("never marked:", e.Hidden)
	fmt.Printf("%s is gold %s, and Hospital with probability %.1f\n", e.Tokens[5], e.Gold[5], e.Masked[5][slices.Index(e.Tags, "Hospital")])
	// Output:
	// never marked: [Name-Other Hospital]
	// Mercy is gold O, and Hospital with probability 1.0
}

func ExampleScore() {
	gold := marked("gold", "Ilsa Varn left", data.Span{Start: 0, End: 2, Label: "Name"})
	predicted := marked("predicted", "Ilsa Varn left", data.Span{Start: 0, End: 1, Label: "Name"})
	for _, opts := range []nerlib.Options{{Match: "strict"}, {Match: "token"}, {Match: "fuzzy"}} {
		fmt.Printf("%s F1 %.2f\n", opts.Match, must(nerlib.Score(gold, predicted, opts)).F1)
	}
	// Output:
	// strict F1 0.00
	// token F1 0.67
	// fuzzy F1 1.00
}
