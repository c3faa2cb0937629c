// Build trains the head of the ready-made model, and writes it where package general embeds it from. In the repository's root, run:
//
//	go run ./nerlib/general/build
//
// It downloads the corpora and the encoder, and caches the encoder's states in the workspace. docs/general.md describes the recipe.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime"
	"slices"

	"github.com/tagloom/tagloom/internal/outfile"
	"github.com/tagloom/tagloom/nerlib/internal/fit"
	"github.com/tagloom/tagloom/nerlib/internal/hierplus"
	"github.com/tagloom/tagloom/nerlib/internal/model"
	"github.com/tagloom/tagloom/nerlib/internal/plan"
	"github.com/tagloom/tagloom/nerlib/internal/pretrained"
	"github.com/tagloom/tagloom/nerlib/internal/train"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

func main() {
	out := flag.String("out", "nerlib/general/head.safetensors", "write the head to this file")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := build(ctx, *out)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func build(ctx context.Context, out string) error {
	h, err := relatedTags()
	if err != nil {
		return err
	}
	corpora, err := trainingText(ctx)
	if err != nil {
		return err
	}
	w, err := workspace.Open("")
	if err != nil {
		return err
	}
	log.Print("opening the encoder, and encoding the text that the cache of ", w.Dir(), " lacks")
	encoder, err := w.Encoder(ctx, "english")
	if err != nil {
		return err
	}
	config := plan.Config{
		Request:   plan.Request{Epochs: 10, Hidden: 128, Batch: 32, Dropout: 0.3, Cores: runtime.GOMAXPROCS(0)},
		Hierarchy: h, Encoder: (*pretrained.Model)(encoder), Precision: model.Int8, ReadyMade: true,
	}
	p, err := plan.New(config, corpora...)
	if err != nil {
		return err
	}
	for k := range p.Sources {
		prepare(&p.Sources[k])
	}
	trained, err := fit.Train(ctx, p, fit.Options{Progress: logEpochs()})
	if err != nil {
		return err
	}
	m := trained.Model
	m.Info.Precision, m.Info.Settings.Threads = model.Auto, 1 // so that it tags in whichever precision is quicker where it runs
	log.Printf("F1 on the held-out text: %.1f", 100*m.Info.DevF1)
	return outfile.Save(ctx, out, func(w io.Writer) error { return m.Save(w, model.SaveOptions{WithoutEncoder: true}) })
}

// prepare sets what an epoch reads of a corpus, and how its unannotated tags are discounted.
func prepare(c *plan.Source) {
	name, text := c.Whole.Name, *c.Train
	if slices.Contains(fragmented, name) {
		text = *withFragments(c.Train)
	}
	if !slices.Contains(tweets, name) {
		text.Documents = slices.Concat(text.Documents, c.Train.Documents)
	}
	c.Train, c.Discounting = &text, hierplus.OnAnyTopic
	if isTopical(name) {
		c.Discounting = hierplus.Undiscounted
	}
}

// logEpochs returns a function that logs the start of each epoch.
func logEpochs() func(train.Progress) {
	last := ""
	return func(p train.Progress) {
		now := fmt.Sprintf("epoch %d of %d", p.Epoch, p.Epochs)
		if p.Teachers {
			now += " of the teachers"
		}
		if now != last {
			log.Print(now)
		}
		last = now
	}
}
