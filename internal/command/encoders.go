package command

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/page"
)

const noEncoder = "none"

var encoderAliases = []Suggestion{{"english", "RoBERTa, 500 MB"}, {"multilingual", "XLM-R, 1.1 GB"}, {noEncoder,
	"a BiLSTM, trained from scratch"}}

var (
	encoderFlag = Flag{
		Name: "encoder", Value: "E", Help: "Use a pretrained transformer: english, multilingual, a name on the Hugging Face hub, or a " +
			"folder. Default: none, which trains a BiLSTM from scratch.",
		Complete: func(c *Call, typed string) []Suggestion { return slices.Concat(encoderAliases, Paths(c, typed)) },
	}
	tuneFlag = Flag{
		Name: "tune", Value: "N|all",
		Help:     "Also fine-tune this many of the encoder's top layers, by default for 4 epochs in batches of 16. Default: 0.",
		Complete: func(*Call, string) []Suggestion { return []Suggestion{{"all", "every layer"}, {"2", "the top two"}} },
		check:    parses(parseTune),
	}
	precisionFlag = choice("precision", "Run the encoder, and training's large matrix products, with this number type. Default: auto, "+
		"which picks int8 if it is faster and known to suit the encoder, or for a trained model what it was trained with.",
		"auto", "int8 where it is quicker and as accurate", "float32", "as in PyTorch", "int8", "several times as fast")
)

func parseTune(value string) (int, error) {
	if strings.EqualFold(value, "all") {
		return nerlib.TuneAll, nil
	}
	n, err := strconv.Atoi(value)
	if err != nil || n < 0 {
		return 0, fmt.Errorf("%q is neither a number of layers nor all", value)
	}
	return n, nil
}

func (c *Call) hasEncoder() bool {
	return c.Has("encoder") && !strings.EqualFold(c.Flag("encoder"), noEncoder)
}

// addPretrained gives a config the vectors or the encoder that the flags name.
func (c *Call) addPretrained(config *nerlib.Config) (err error) {
	config.Tune, _ = parseTune(c.Flag("tune"))
	config.Precision = nerlib.Precision(c.Flag("precision"))
	switch {
	case c.hasEncoder() && c.Has("vectors"):
		err = errors.New("an encoder takes the place of word vectors; give --encoder or --vectors, not both")
	case c.hasEncoder():
		config.Encoder, err = c.Workspace.Encoder(c, expandHome(c.Flag("encoder")))
	case config.Tune != 0 && !c.Has("from") && c.command.Name != "annotate" && c.command.Name != "whatif":
		err = errors.New("--tune trains the layers of an encoder; name one with --encoder")
	case c.Has("vectors"):
		config.Vectors, err = c.Workspace.Vectors(c, expandHome(c.Flag("vectors")), c.downloads())
	}
	return err
}

// encoderReporter returns a function that shows encoders' downloads and long computations as progress.
func (c *Call) encoderReporter() func(nerlib.EncoderProgress) {
	const smallFile, fewTokens = 10e6, 2000 // which are done at once
	var mu sync.Mutex
	return func(p nerlib.EncoderProgress) {
		mu.Lock()
		defer mu.Unlock()
		if p.Wait > 0 {
			c.warnOfWait(p.Encoder, p.Wait)
			return
		}
		done := float64(p.Done) / float64(max(p.Done, p.Total, 1))
		text := fmt.Sprintf("read %d of %d tokens", p.Done, p.Total)
		if p.File != "" {
			text = fmt.Sprintf("fetched %.0f of %.0f MB of %s", float64(p.Done)/1e6, float64(max(p.Done, p.Total))/1e6, p.File)
		}
		if max(p.Done, p.Total) >= smallFile || p.File == "" && p.Total >= fewTokens {
			c.progress(Progress{Name: p.Encoder, Done: done, Stage: int(4 * done), Text: text})
		}
	}
}

func (c *Call) warnOfWait(name string, wait time.Duration) {
	c.warn(fmt.Sprintf("the server of %s is busy or has a rate limit, and asks for a pause; waiting %v", name, wait.Round(time.Second)))
}

// encoderAdvice suggests an encoder, once in a workspace, when a model is trained on little text without one.
func (c *Call) encoderAdvice(info nerlib.Info, corpora []*data.Corpus) page.Page {
	const little = 150_000 // tokens
	tokens := 0
	for _, corpus := range corpora {
		if corpus.Synthetic {
			return nil
		}
		for split, counts := range corpus.Stats().Splits {
			if split == data.Train || split == corpus.Selected {
				tokens += counts.Tokens
			}
		}
	}
	if info.Kind == nerlib.MaxEnt || info.Encoder.Hash != "" || c.Has("json") || tokens >= little || !c.Storage().FirstTime("encoder") {
		return nil
	}
	return page.Page{page.Note("On so little real text a pretrained encoder is usually far more accurate: " +
		"add --encoder english, or multilingual for other languages. It is downloaded once.")}
}

func cacheCommands() []Command {
	show := func(c *Call, err error) (*Result, error) {
		if err != nil {
			return nil, err
		}
		item, err := c.Storage().Cache()
		size := func(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
		return orError(done(item, "The cache of states takes %s of at most %s, in %s", size(item.Bytes), size(item.Limit), item.Dir), err)
	}
	return []Command{
		{Name: "cache", Summary: "show the size of the cache of encoders' hidden states",
			Help: `A pretrained encoder computes the hidden states of each sentence of a corpus once, and later training and scoring reuse
				them. Text that you tag or redact is never cached.`,
			Example: "cache", Run: func(c *Call) (*Result, error) { return show(c, nil) }},
		{Name: "cache clear", Summary: "delete the cached states",
			Help:    "No model changes. The states are computed again when they are needed.",
			Example: "cache clear", Run: func(c *Call) (*Result, error) { return show(c, c.Storage().ClearCache()) }},
		{Name: "cache limit", Summary: "set the cache's maximum size",
			Help:    "Above the limit, the least recently used states are deleted. The default is 8GiB, and 0 turns the cache off.",
			Example: "cache limit 8GiB", Args: []Arg{{Name: "SIZE", Text: true}},
			Run: func(c *Call) (*Result, error) {
				bytes, err := humanize.ParseBytes(c.Args[0])
				_, errNumber := strconv.ParseFloat(c.Args[0], 64)
				if err != nil || bytes >= 1<<62 || errNumber == nil && bytes > 0 {
					return nil, fmt.Errorf("%q is not a size with its unit, such as 500MB or 8GiB", c.Args[0])
				}
				return show(c, c.Storage().SetCacheLimit(int64(bytes)))
			}},
	}
}
