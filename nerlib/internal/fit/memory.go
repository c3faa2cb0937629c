package fit

import (
	"slices"

	"github.com/tagloom/tagloom/internal/memory"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/plan"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
)

// checkMemory refuses a training that cannot fit, before any of it is allocated.
func checkMemory(p *plan.Plan) error {
	numbers, design := 0.0, p.Design()
	if !design.Separate {
		numbers = numbersToTrain(p, p.Sources)
	}
	if design.Separate || design.Teachers && len(p.Sources) > 1 { // Indep's networks, or Hier+'s teachers
		for one := range slices.Chunk(p.Sources, 1) {
			numbers += numbersToTrain(p, one)
		}
	}
	if err := memory.Check(4*numbers, "this training"); err != nil {
		s := p.Info.Settings
		return message.Errorf("%v", err).Advise("lower %s, which is %d, or %s, which is %d", message.Hidden, s.Hidden, message.Batch, s.Batch)
	}
	return nil
}

// numbersToTrain estimates how many 32-bit numbers the training of one network holds at its peak.
func numbersToTrain(p *plan.Plan, sources []plan.Source) float64 {
	// A weight has its gradient, its transpose, Adam's two averages and its best value, and a checkpoint copies four of these.
	const copies = 11
	var lengths []int
	words := map[string]bool{}
	for _, c := range sources {
		for passage := range p.Passages(c.Train) {
			for _, example := range passage.Examples() {
				lengths = append(lengths, 0)
				for _, s := range example {
					lengths[len(lengths)-1] += len(s.Tokens)
					for t := range s.Tokens {
						words[s.Word(t)] = true
					}
				}
			}
		}
	}
	slices.Sort(lengths)
	batch, tokens := lengths[max(0, len(lengths)-p.Info.Settings.Batch):], 0
	for _, n := range batch {
		tokens += n
	}
	heads := p.Heads[sources[0].Head : sources[len(sources)-1].Head+1]
	size, forms := p.SizeOfNetwork(len(words), 0, heads), float64(heads[0].Forms()+16)
	return copies*size.Weights + float64(tokens)*size.Token + float64(min(tokens, len(words)))*size.Word +
		1.25*float64(len(batch))*forms*forms + // each example's share of the transitions' gradient
		float64(min(len(words), tagger.ChunkTokens/4)*10*p.Info.Settings.Hidden) // scoring the dev data
}
