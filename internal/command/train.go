package command

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/catalog"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
	"github.com/tagloom/tagloom/plots/page"
)

func trainCommand() Command {
	return Command{
		Name: "train", Summary: "train a model on one or more corpora",
		Help: `It trains on each corpus's train split, and checks each epoch on the dev split. If a corpus has no dev split, a tenth of
			it is held out. The model that is kept is the latest one that is not clearly worse on dev. The kind hier is a BiLSTM-CRF
			that learns from corpora with different tag-sets through a tag hierarchy. Its baselines are concat, which pools the corpora,
			indep, which has a network for each corpus, and mtl, which shares one network between a CRF for each corpus. hier+ also uses
			teacher models for the tags that a corpus does not annotate. maxent is a fast logistic regression, with no epochs and no dev
			split. Ctrl-C stops training and keeps the best epoch so far, unless NAME is already a finished model. Training on the same
			inputs again returns the cached model.`,
		Example: "train joint clinic-t1 clinic-t2 --hierarchy clinic --epochs 3",
		Args:    []Arg{{Name: "NAME"}, corporaArg},
		Flags: append([]Flag{
			choice("model", "Train this kind of model. Default: hier if every corpus annotates every tag, and otherwise hier+.",
				"hier", "the paper's model: one CRF over the hierarchy's fine tags",
				"hier+", "hier, with teacher models for the tags that a corpus does not annotate; twice the time",
				"concat", "one CRF, as if all corpora were one",
				"indep", "a network for each corpus", "mtl", "one network, a CRF for each corpus",
				"maxent", "logistic regression and greedy search, in seconds"),
			{Name: "from", Value: "MODEL", Help: "Fine-tune this model. It keeps its tags, and the corpora may add more.",
				Complete: modelNames},
			{Name: "rehearse",
				Help: "With --from, also train on that model's stored corpora, so that it does not forget them. This is on by default."},
			{Name: "resume", Help: "Resume an interrupted training from its last finished epoch."},
		}, trainingFlags()...),
		Run: train,
	}
}

// trainingFlags say how to train, whatever the kind of model.
func trainingFlags() []Flag {
	return slices.Concat([]Flag{hierarchyFlag}, networkFlags(), maxEntFlags(),
		[]Flag{seedFlag, wholeNumber("seeds", "Train this many models, whose scores compare averages. Default: 1.", 1), threadsFlag})
}

func networkFlags() []Flag {
	return []Flag{
		encoderFlag, tuneFlag, precisionFlag,
		{Name: "vectors", Value: "V", Help: "Use these pretrained word vectors: a file, a stored name, or glove.", Complete: vectorNames},
		choice("context", "Give the network one sentence at a time, or up to 512 tokens of a document. Default: sentence.",
			"sentence", "one sentence", "document", "up to 512 tokens of a document"),
		wholeNumber("epochs", "Train for at most this many epochs. Default: 50, or on a frozen encoder 4 to 20 by the size of the corpora.", 1),
		wholeNumber("patience", "Stop after this many epochs without improvement, and keep the epoch with the best dev F1. 0 never stops "+
			"early. By default, training waits longer and keeps the latest epoch that is nearly the best.", 0),
		realNumber("lr", "Use this learning rate. Default: 0.003.", "above 0", func(x float64) bool { return x > 0 }),
		wholeNumber("batch", "Put this many examples in a batch. Default: up to 32 sentences, or 2 passages with --context document.", 1),
		realNumber("dropout", "Use this dropout rate. Default: 0.5, or 0.3 with --encoder.",
			"from 0 to below 1", func(x float64) bool { return x >= 0 && x < 1 }),
		wholeNumber("hidden", "Give each LSTM layer this many hidden units in each direction. Default: 100.", 1),
		{Name: "average", Help: "Evaluate and keep a moving average of the weights. Without an encoder this is on, unless you choose " +
			"--model hier, concat, indep or mtl."},
		{Name: "recase", Help: "Also train on some sentences in lower case and in capitals. This is on, unless you choose --model hier, " +
			"concat, indep or mtl."},
		{Name: "tie", Help: "Share CRF weights among tags during training. This is on, unless you choose --model hier, concat, indep or " +
			"mtl, or most tokens are unlabelled."},
		realNumber("entity-share",
			"For a partly labelled corpus, assume that this share of the tokens is in entities. By default it is estimated.",
			"above 0 and below 1, such as 0.15", func(x float64) bool { return x > 0 && x < 1 }),
	}
}

func maxEntFlags() []Flag {
	return []Flag{
		listFlag("gazetteer", "TAG=FILE",
			"For maxent, use this list of names for the tag: a file, or a gazetteer from the catalogue. You may repeat the flag.", gazetteerNames),
		{Name: "no-pos", Help: "Train maxent without part-of-speech features, so that it can tag raw text."},
	}
}

func gazetteerNames(c *Call, typed string) (all []Suggestion) {
	tag, source, ok := strings.Cut(typed, "=")
	if !ok {
		return named([]string{"person=", "place="}, "or any other tag")
	}
	for _, s := range append(catalogNames(catalog.KindGazetteer)(c, source), Paths(c, source)...) {
		all = append(all, Suggestion{tag + "=" + s.Text, s.Hint})
	}
	return all
}

// checkFlagsFor refuses a training flag that none of the kinds of model would use.
func (c *Call) checkFlagsFor(kinds ...nerlib.Kind) error {
	unused, why := maxEntFlags(), "is only for MaxEnt, and no maxent model is being trained"
	if slices.Contains(kinds, nerlib.MaxEnt) {
		if slices.ContainsFunc(kinds, func(kind nerlib.Kind) bool { return kind != nerlib.MaxEnt }) {
			return nil
		}
		unused, why = networkFlags(), "is for the neural models; MaxEnt has no network"
	}
	for _, f := range unused {
		c.dropDefault(f.Name)
		if c.Has(f.Name) {
			return fmt.Errorf("--%s %s", f.Name, why)
		}
	}
	return nil
}

// gazetteers reads the lists that --gazetteer names. Those with one tag are joined.
func (c *Call) gazetteers() (map[string][]string, error) {
	if !c.Has("gazetteer") {
		return nil, nil
	}
	lists := map[string][]string{}
	for _, given := range c.flags["gazetteer"] {
		items := strings.Split(given, ",")
		if slices.ContainsFunc(items, func(item string) bool { return !strings.Contains(item, "=") }) {
			items = []string{given} // the comma is in a file's name
		}
		for _, item := range items {
			tag, source, _ := strings.Cut(item, "=")
			tag = strings.TrimSpace(tag)
			if tag == "" || source == "" {
				return nil, fmt.Errorf("--gazetteer: %q is not TAG=FILE, such as person=names.txt", item)
			}
			names, err := c.gazetteer(source)
			if err != nil {
				return nil, err
			}
			lists[tag] = append(lists[tag], names...)
		}
	}
	return lists, nil
}

// gazetteer reads a file, or failing that an entry of the catalogue.
func (c *Call) gazetteer(source string) ([]string, error) {
	names, err := nerlib.ReadGazetteer(expandHome(source))
	if !errors.Is(err, fs.ErrNotExist) {
		return names, err
	}
	if names, err = catalog.Gazetteer(c, source, c.downloads()); err != nil {
		if _, unknown := catalog.Find(source); unknown != nil {
			return nil, fmt.Errorf("there is no file %s, and %w", source, err)
		}
	}
	return names, err
}

type trainValue struct {
	nerlib.Info
	Epochs          int     `json:"epochs"`
	ResumedFrom     int     `json:"resumed_from"`
	Seconds         float64 `json:"seconds"`
	TokensPerSecond float64 `json:"tokens_per_second"`
	Seeds           int     `json:"seeds"`
	Remembered      bool    `json:"remembered"`
}

// Trained describes the model that the command has trained. It is zero for any other result.
func (r *Result) Trained() nerlib.Info {
	value, _ := r.Value.(trainValue)
	return value.Info
}

// config reads the training flags, and --model.
func (c *Call) config(corpora []*data.Corpus) (nerlib.Config, error) {
	config, err := c.plainConfig()
	if err == nil && (c.Has("vectors") || c.hasEncoder()) {
		_, err = nerlib.Fingerprint(config, corpora...) // these are slow to fetch, so every other mistake is found first
	}
	if err == nil {
		err = c.addPretrained(&config)
	}
	return config, err
}

// plainConfig is config with nothing pretrained.
func (c *Call) plainConfig() (nerlib.Config, error) {
	h, err := c.hierarchy()
	config := nerlib.Config{
		Kind: nerlib.Kind(c.Flag("model")), Hierarchy: h, Context: nerlib.Context(c.Flag("context")),
		Epochs: c.integer("epochs", 0), Patience: c.integer("patience", 0), Rate: c.number("lr"), Batch: c.integer("batch", 0),
		Dropout: c.number("dropout"), Hidden: c.integer("hidden", 0), Seed: int64(c.integer("seed", 0)), Threads: c.integer("threads", 0),
		NoPOS: c.Has("no-pos"), Average: c.chosen("average"), Tie: c.chosen("tie"), Recase: c.chosen("recase"),
		EntityShare: c.number("entity-share"),
	}
	if err == nil {
		config.Gazetteers, err = c.gazetteers()
	}
	if err == nil && c.Has("from") {
		config.From, err = c.Workspace.Model(c.Flag("from"))
	}
	if c.Has("patience") {
		config.Patience = cmp.Or(config.Patience, nerlib.Off)
	}
	if c.Has("dropout") {
		config.Dropout = cmp.Or(config.Dropout, nerlib.Off)
	}
	return config, err
}

func train(c *Call) (*Result, error) {
	corpora, err := c.corpora(c.Args[1:])
	kind := nerlib.Kind(c.Flag("model"))
	if err := cmp.Or(c.Storage().CheckName(storage.Model, c.Args[0]), err, c.checkFlagsFor(kind)); err != nil {
		return nil, err
	}
	opts := workspace.TrainOptions{Seeds: c.integer("seeds", 1), Resume: c.Has("resume"), NoRehearsal: c.turnedOff("rehearse")}
	if kind == nerlib.MaxEnt && opts.Seeds > 1 {
		return nil, errors.New("--seeds is for the neural models; MaxEnt is deterministic, so every seed gives the same model")
	}
	if opts.Config, err = c.config(corpora); err != nil {
		return nil, err
	}
	trained, err := c.train(c.Args[0], opts, corpora)
	if trained == nil {
		return nil, err
	}
	if trained.Unstored {
		c.warn("the training was stopped, so " + c.Args[0] + " is still the finished model that it was; to continue, run the same command " +
			"with --resume")
		return nil, err
	}
	info, run := trained.Models[0].Info(), trained.Models[0].Run()
	value := trainValue{Info: info, Epochs: len(info.Curve), ResumedFrom: run.ResumedFrom, TokensPerSecond: run.TokensPerSecond,
		Seeds: len(trained.Models), Remembered: trained.Remembered}
	for _, m := range trained.Models {
		value.Seconds += m.Run().Time.Seconds()
	}
	shown := slices.Concat(layout.Trained(trained), explainKind(info), c.encoderAdvice(info, corpora))
	if err != nil {
		shown = append(shown, page.Note("To continue, run the same command with --resume."))
	}
	return &Result{Value: value, Page: shown}, err
}

// explainKind explains the terms in the line that describes a trained network.
func explainKind(info nerlib.Info) page.Page {
	what, isNetwork := map[nerlib.Kind]string{
		nerlib.Hier:     "one CRF over the tags of all its corpora",
		nerlib.HierPlus: "one CRF over all tags, helped by teacher models",
		nerlib.Concat:   "one CRF trained on the pooled corpora",
		nerlib.Indep:    "a separate network and CRF for each corpus",
		nerlib.MTL:      "one network with a CRF for each corpus",
	}[info.Kind]
	if !isNetwork {
		return nil
	}
	return page.Page{page.Note(fmt.Sprintf("A model of the kind %s is %s. The states of a CRF are its BIO labels.", info.Kind, what))}
}

// train trains in the workspace, and reports its progress to the session.
func (c *Call) train(name string, opts workspace.TrainOptions, corpora []*data.Corpus) (*workspace.Trained, error) {
	shown, teachersKept := name, false
	opts.Warn = c.warn
	opts.Starting = func(seed int) {
		if opts.Seeds > 1 {
			shown = fmt.Sprintf("%s %d/%d", name, seed+1, opts.Seeds)
		}
	}
	opts.Progress = func(p nerlib.Progress) {
		if opts.Kind == nerlib.MaxEnt {
			c.progress(Progress{Name: shown, Done: p.Done, Training: &p, Text: fmt.Sprintf("loss %.3f", p.Loss)})
			return
		}
		name, dev := shown, "-"
		if p.Teachers {
			name, teachersKept = name+"'s teachers", len(p.Curve) > 0
		}
		if len(p.Curve) > 0 && p.NoDevF1 == "" {
			dev = fmt.Sprintf("%.1f", 100*p.Curve[len(p.Curve)-1].DevF1)
		}
		text := fmt.Sprintf("epoch %d/%d  loss %.3f  dev F1 %s  %.0f tokens/s  %s left",
			p.Epoch, p.Epochs, p.Loss, dev, p.TokensPerSecond, p.Left.Round(time.Second))
		c.progress(Progress{Name: name, Done: (float64(p.Epoch-1) + p.Done) / float64(p.Epochs), Stage: len(p.Curve), Training: &p, Text: text})
	}
	trained, err := c.Workspace.Train(c, name, opts, corpora...)
	if trained == nil && teachersKept && c.Err() != nil {
		c.warn(name + " has finished no epoch of its own, but those of its teachers are kept; to continue, run the same command with --resume")
	}
	return trained, err
}
