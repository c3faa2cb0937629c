package command

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib/experiment"
	"github.com/tagloom/tagloom/plots/page"
)

func (c *Call) stats(refs []string) ([]*data.Stats, error) {
	return each(refs, func(ref string) (*data.Stats, error) {
		corpus, err := c.Workspace.Corpus(ref)
		if err != nil {
			return nil, err
		}
		return corpus.Stats(), nil
	})
}

type severalStats struct {
	Corpora     []*data.Stats          `json:"corpora"`
	Frequencies []experiment.Frequency `json:"frequencies,omitempty"`
}

func statsCommand() Command {
	return Command{
		Name: "stats", Summary: "count documents, sentences, tokens and entities",
		Help: `A corpus whose files have no document boundaries is shown with 0 documents. With several corpora, --hierarchy or --tags,
			it also gives the share of tokens that has each tag, counted as experiment extension counts them.`,
		Example: "stats clinic-t1 clinic-t2 --hierarchy clinic",
		Args:    []Arg{corporaArg},
		Flags: []Flag{
			hierarchyFlag, listFlag("tags", "A,B",
				"Give the shares of these tags. With a hierarchy, the default is every tag that two corpora annotate.", tagNames),
		},
		Run: stats,
	}
}

func stats(c *Call) (*Result, error) {
	corpora, errCorpora := c.corpora(c.Args)
	h, errHierarchy := c.hierarchy()
	if err := cmp.Or(errCorpora, errHierarchy); err != nil {
		return nil, err
	}
	var all severalStats
	for _, corpus := range corpora {
		all.Corpora = append(all.Corpora, corpus.Stats())
	}
	asked := c.Has("hierarchy") || c.Has("tags")
	if len(corpora) == 1 && !asked {
		return &Result{Value: all.Corpora[0], Page: layout.Stats(all.Corpora...)}, nil
	}
	var err error
	if all.Frequencies, err = experiment.Frequencies(h, c.list("tags"), corpora...); err != nil && asked {
		return nil, err
	}
	result := &Result{Value: all, Page: append(layout.Stats(all.Corpora...), layout.Frequencies(all.Corpora, all.Frequencies)...)}
	if len(corpora) == 1 {
		result.Value = struct {
			*data.Stats
			Frequencies []experiment.Frequency `json:"frequencies"`
		}{all.Corpora[0], all.Frequencies}
	}
	return result, nil
}

func showCommand() Command {
	return Command{
		Name: "show", Summary: "read a corpus's sentences, numbered from 0", Example: "show clinic-t2 --tag Address --limit 5",
		Args: []Arg{corpusArg},
		Flags: []Flag{wholeNumber("from", "Start at this sentence. Default: 0.", 0), wholeNumber("limit",
			"Show this many sentences. Default: 20.", 1),
			{Name: "tag", Value: "LABEL", Help: "Show only the sentences that have this label.", Complete: tagNames}},
		Run: func(c *Call) (*Result, error) {
			corpus, err := c.Workspace.Corpus(c.Args[0])
			if err != nil {
				return nil, err
			}
			if _, err := dataset.Sentence(corpus, c.integer("from", 0)); err != nil {
				return nil, err
			}
			label := c.Flag("tag")
			if label != "" && !slices.Contains(corpus.Labels(), label) {
				return nil, fmt.Errorf("%s has no label %q%s", corpus, label, message.DidYouMean(label, corpus.Labels()))
			}
			return laidOut(layout.Sentences)(layout.NewSample(corpus, c.integer("from", 0), c.capped(20, 5000), label), nil)
		},
	}
}

func deriveCommand() Command {
	return Command{
		Name: "derive", Summary: "make a corpus from another, with fewer tags or less text",
		Help: `The new corpus records which tags it no longer annotates, so that a hier model can learn them from other corpora. A TAG is
			a label of OLD. With --hierarchy it may be any tag, and includes the tags under it. Separate several tags with commas.`,
		Example: "derive nameless clinic-t2 --without Name --hierarchy clinic",
		Args:    []Arg{{Name: "NEW"}, {Name: "OLD", Complete: corpusNames}},
		Flags: []Flag{
			listFlag("without", "TAG", "Remove the annotation of this tag.", tagNames),
			listFlag("only", "TAG", "Keep only this tag, and merge the tags under it into one label.", tagNames),
			listFlag("merge", "TAG", "Merge the tags under this one into one label, and keep all other labels.", tagNames),
			{Name: "to", Value: "TAGSET", Help: "Convert the labels to this tag-set, or to the tag-set of this corpus.", Complete: tagSetNames},
			hierarchyFlag,
			{Name: "domain", Value: "D", Help: "Keep only the documents of this domain."},
			{Name: "part", Value: "1/2", Help: "Divide each split into disjoint parts, and keep one. 1/2 is the first of two.",
				check: parses(parsePart)},
			shareFlag("sample", "Keep this share of each split.", "0.25"),
			realNumber("hide", "Drop this share of the entities, and treat every unlabelled token as unknown.", "above 0 and below 1, such as 0.7",
				func(x float64) bool { return x > 0 && x < 1 }),
			{Name: "rules", Value: "R",
				Help: "Replace the labels with the matches of these stored rules, and treat every other token as unknown.", Complete: rulesNames},
			resplitFlag, seedFlag,
		},
		Run: derive,
	}
}

func parsePart(value string) ([2]int, error) {
	above, below, _ := strings.Cut(value, "/")
	index, errIndex := strconv.Atoi(above)
	count, errCount := strconv.Atoi(below)
	if errIndex != nil || errCount != nil || index < 1 || index > count {
		return [2]int{}, fmt.Errorf("%q is not a part such as 1/2 or 2/2", value)
	}
	return [2]int{index, count}, nil
}

func derive(c *Call) (*Result, error) {
	old, errOld := c.Workspace.Corpus(c.Args[1])
	h, errHierarchy := c.hierarchy()
	r, errRules := c.rules()
	if err := cmp.Or(errOld, errHierarchy, errRules); err != nil {
		return nil, err
	}
	if r != nil {
		old = r.Label(old)
	}
	// A label may itself hold a comma.
	tags := func(flag string) []string {
		if slices.Contains(old.Labels(), c.Flag(flag)) {
			return c.flags[flag]
		}
		return c.list(flag)
	}
	d := data.Derivation{Hierarchy: h, Without: tags("without"), Only: tags("only"), Merge: tags("merge"),
		Domain: c.Flag("domain"), Sample: c.number("sample"), Hide: c.number("hide"), Seed: int64(c.integer("seed", 0))}
	part, _ := parsePart(c.Flag("part"))
	d.Part, d.Parts = part[0], part[1]
	d.Resplit, _ = parseShares(c.Flag("resplit"))
	if c.Has("to") {
		var err error
		if d.To, err = c.tagSet(h, c.Flag("to")); err != nil {
			return nil, err
		}
	}
	corpus, err := old.Derive(c.Args[0], d)
	earlier, _ := c.Storage().Stats(c.Args[0])
	if err == nil {
		err = c.Storage().From(storage.Origin{Derived: old.Name}).PutCorpus(corpus)
	}
	if err != nil {
		return nil, err
	}
	stats := corpus.Stats()
	shown := layout.Stats(stats)
	if earlier != nil && !reflect.DeepEqual(earlier, stats) {
		const gone = "This replaced the corpus that had the name %s (sentences: %d, entities: %d). undo brings it back."
		shown = append(shown, page.Note(fmt.Sprintf(gone, stats.Name, earlier.Sentences, earlier.Entities)))
	}
	return &Result{Value: stats, Page: shown}, nil
}

// tagSet returns the tag-set of h with this name, else that of the stored corpus with it, else that of a list of tags.
func (c *Call) tagSet(h *hierarchy.Hierarchy, name string) (*hierarchy.TagSet, error) {
	if h == nil {
		return nil, errors.New("a tag-set belongs to a hierarchy; say which with --hierarchy")
	}
	t, err := h.TagSet(name)
	if err == nil {
		return t, nil
	}
	if !c.Storage().Has(storage.Corpus, name) {
		return h.ParseTagSet(name)
	}
	corpus, err := c.Workspace.Corpus(name)
	if err != nil {
		return nil, err
	}
	return corpus.TagSet(h)
}
