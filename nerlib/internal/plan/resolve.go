package plan

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/model"
)

// Resolve checks a request and fills in its defaults. It is the one place that has them, and it reads nothing but its arguments.
// With zero counts it still gives the context, and a kind with the right heads.
func Resolve(r Request, n Counts) (Settings, error) {
	switch r.Kind {
	case model.MaxEnt:
		return Settings{Kind: model.MaxEnt, Settings: model.Settings{Context: model.Sentence, Seed: r.Seed, Threads: 1}}, nil
	case model.Imported:
		return Settings{}, message.Errorf("an imported model is not trained").Advise("to train on its weights, name it with %s", message.Encoder)
	}
	p := usual(r, n)
	if p.Decay && r.Role == Teacher { // these were asked of the model that it teaches
		r.Epochs, r.Hidden, r.Rate = min(r.Epochs, p.Epochs), min(r.Hidden, p.Hidden), 0
	}
	p.Context, p.Hidden = cmp.Or(r.Context, p.Context), cmp.Or(r.Hidden, p.Hidden)
	p.Epochs, p.Batch, p.Rate = cmp.Or(r.Epochs, p.Epochs), cmp.Or(r.Batch, p.Batch), cmp.Or(r.Rate, p.Rate)
	p.Dropout, p.Seed, p.Threads = max(0, cmp.Or(r.Dropout, p.Dropout)), r.Seed, cmp.Or(r.Threads, r.Cores)
	if r.Patience != 0 { // the textbook rule: stop after so many epochs, and keep the one with the best dev F1
		p.Patience, p.LeastSteps, p.Tolerance = max(0, r.Patience), 0, 0
	}
	if r.Average != nil {
		p.Average = *r.Average
	}
	if r.Tie != nil {
		p.Tie = *r.Tie
	}
	if r.Recase != nil {
		p.Recase = *r.Recase
	}
	return p, check(r, p)
}

// usual returns the defaults for a request.
func usual(r Request, n Counts) Settings {
	p := Settings{Kind: kind(r, n), Tune: r.Tune, Settings: model.Settings{
		Context: model.Sentence, Epochs: 50, Patience: 8, LeastSteps: 700, Tolerance: 15, Rate: 0.003, Batch: 32, Dropout: 0.5, Hidden: 100,
	}}
	if r.Initial != nil {
		p.Context, p.Hidden, p.Tune = r.Initial.Context, r.Initial.Hidden, cmp.Or(r.Tune, r.Initial.Tune)
		p.Rate = continuedRate(p.Rate, n)
	}
	if p.Tune == TuneAll {
		p.Tune = r.EncoderLayers
	}
	if r.EncoderLayers > 0 { // its network learns in far fewer steps
		p.Patience, p.LeastSteps, p.Dropout = 3, 250, 0.3
	}
	if p.Tune > 0 { // the encoder's rate decays to the last epoch, so none is skipped
		p.Epochs, p.Patience, p.LeastSteps, p.Batch = 4, 0, 0, 16
	}
	// The paper's four kinds stay as the paper has them, unless a frozen encoder makes their few epochs noisy.
	// Sparse labels are not tied by default: it makes the epoch that their dev data chooses less reliable.
	p.Tie = p.Kind == model.HierPlus || r.Kind == "" && p.Kind == model.Hier && !n.Sparse
	p.Average = p.Tie || r.EncoderLayers > 0 && p.Tune == 0
	p.Recase = p.Kind == model.HierPlus || r.Kind == "" && p.Kind == model.Hier
	if r.Initial != nil { // which changes how its network reads
		p.Recase = r.Initial.Recase
	}

	switch {
	case cmp.Or(r.Context, p.Context) == model.Document:
		p.Batch = 2
	case n.Rehearsed: // an epoch has as many old sentences as new ones, and a batch should have some of each
		const stepsInAnEpoch, leastBatch = 8, 8
		p.Batch = min(p.Batch, max(leastBatch, 2*n.Sentences/stepsInAnEpoch))
	case r.EncoderLayers > 0 || r.Initial != nil || n.Partial: // which is how a few labels are put to use
		const stepsInAnEpoch, leastBatch = 16, 4
		p.Batch = min(p.Batch, max(leastBatch, n.Sentences/stepsInAnEpoch))
	}
	if n.Sparse { // a late epoch learns the gaps in the labels, so only the dev data can say when to stop
		p.LeastSteps, p.Tolerance = 0, 0
		if p.Patience > 0 && p.Batch < 32 {
			p.Patience = 8
		}
	}
	if r.Role == Teacher {
		p.LeastSteps /= 2
	}
	if r.EncoderLayers > 0 && p.Tune == 0 && r.Patience == 0 && r.Initial == nil && !n.Sparse && r.Role != Probe {
		p = shortSchedule(p, r, n)
	}
	const large = 50_000 // tokens; below that int8 would save a network of its own only a few seconds
	p.Int8 = r.Int8 && p.Tune == 0 && r.Role != Probe && (p.Decay || n.Tokens >= large)
	if r.Role == Probe { // its training is bounded by the tokens that it reads, so a large corpus costs no more than a small one
		const budget, mostEpochs, fullSize = 600_000, 30, 320
		p.Epochs = min(mostEpochs, max(1, (budget+n.Tokens/2)/max(1, n.Tokens)))
		p.Rate, p.Dropout, p.Hidden, p.Batch = 0.008, 0.3, 50, min(16, max(4, 16*n.Sentences/fullSize))
	}
	return p
}

// shortSchedule returns the defaults on a frozen encoder, where a network needs few epochs, and overfits little if its rate decays.
// A larger corpus takes fewer epochs and larger batches. Teachers only have to say roughly where a tag is, so they are small.
// All teachers have the same epochs and batch, which suit the large corpora. So each also has a least number of steps.
func shortSchedule(p Settings, r Request, n Counts) Settings {
	const stepsInAnEpoch, leastBatch = 40, 4
	const budget = 800_000 // tokens, in all epochs together
	tokens, largestBatch := float64(max(1, n.Tokens)), 32
	p.Decay, p.Patience, p.LeastSteps, p.Tolerance, p.Average = true, 0, 0, 0, false
	p.Epochs = min(20, int(math.Round(12*math.Pow(15_000/tokens, 0.2))))
	if affordable := int(math.Round(budget / tokens)); affordable < p.Epochs { // so few epochs need more steps, and hardly overfit
		p.Epochs, largestBatch = max(4, affordable), 24
		p.Dropout = float64(p.Epochs) / 40
	}
	if cmp.Or(r.Context, p.Context) == model.Sentence {
		p.Batch = min(largestBatch, max(leastBatch, n.Sentences/stepsInAnEpoch))
	}
	if r.Role == Teacher {
		p.Epochs, p.Hidden, p.Rate, p.LeastSteps = p.Epochs/4, 32, 0.01, 60
	}
	return p
}

// kind returns Hier+ wherever a corpus leaves a tag unannotated. Elsewhere it would only be Hier under another name.
func kind(r Request, n Counts) model.Kind {
	switch {
	case r.Kind != "":
		return r.Kind
	case r.Initial != nil && r.Initial.Kind != model.Hier && r.Initial.Kind != model.HierPlus:
		return r.Initial.Kind
	case n.Unannotated:
		return model.HierPlus
	}
	return model.Hier
}

// continuedRate lowers the rate where a few sentences would otherwise wash out what the model has learnt from many.
// New tags need more of the rate, and a model that learnt from sparse labels needs all of it.
// The ready-made model needs more too: a user's labels seldom mean just what those of its corpora do.
func continuedRate(rate float64, n Counts) float64 {
	least := 0.1
	switch {
	case n.WasSparse:
		return rate
	case n.NewTags && (n.Rehearsed || n.ReadyMade):
		least = 0.5
	case n.NewTags || n.ReadyMade:
		least = 0.3
	}
	return math.Round(1e5*rate*max(least, math.Sqrt(n.NewShare))) / 1e5
}

func check(r Request, p Settings) error {
	switch {
	case p.Epochs < 1 || p.Batch < 1:
		return errors.New("epochs and batch must be at least 1")
	case r.Patience < Off:
		return errors.New("patience cannot be negative")
	case !(p.Rate > 0 && p.Rate <= 1e30):
		return errors.New("the learning rate must be a number above 0")
	case !(p.Dropout < 1) || r.Dropout < 0 && r.Dropout != Off:
		return errors.New("dropout must be at least 0 and below 1")
	case p.Hidden < 1 || p.Hidden > model.MaxHidden:
		return fmt.Errorf("hidden must be from 1 to %d", model.MaxHidden)
	case r.Tune != 0 && r.EncoderLayers == 0:
		return message.Errorf("%s trains the layers of an encoder", message.Tune).Advise("name one with %s", message.Encoder)
	}
	return cmp.Or(
		message.OneOf("model", p.Kind, model.Hier, model.Concat, model.Indep, model.MTL, model.MaxEnt, model.HierPlus),
		message.OneOf("context", p.Context, model.Sentence, model.Document))
}
