package nerlib

import (
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/internal/memory"
	"github.com/tagloom/tagloom/nerlib/internal/encoder"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
)

// sizeOf returns that of the network which newNetwork would make, with so many words and characters of its own.
func (m *Model) sizeOf(words, chars int, heads []*lattice.Head) encoder.Size {
	s, hidden := encoder.Size{}, m.info.Settings.Hidden
	if m.encoder != nil {
		s = encoder.SizeOfTransformer(m.info.Encoder, m.info.Tune, hidden)
	} else {
		s = encoder.SizeOfBiLSTM(words, chars, m.vectors, hidden)
	}
	for _, h := range heads {
		forms := float64(h.Forms())
		s.Weights += forms * (float64(2*hidden) + forms)
		s.Token += 3 * forms
	}
	return s
}

// checkMemory refuses a training that cannot fit, before any of it is allocated.
func (m *Model) checkMemory(sources []*source) error {
	numbers := 0.0
	if !m.apart {
		numbers = m.numbersToTrain(sources)
	}
	for i := 0; i < len(sources) && (m.apart || m.hinted && len(sources) > 1); i++ { // Indep's networks, or HierPlus's teachers
		numbers += m.numbersToTrain(sources[i : i+1])
	}
	s := m.info.Settings
	if err := memory.Check(4*numbers, fmt.Sprintf("training with Config.Hidden %d and Config.Batch %d", s.Hidden, s.Batch)); err != nil {
		return fmt.Errorf("%w; lower them", err)
	}
	return nil
}

// numbersToTrain estimates how many 32-bit numbers the training of one network holds at its peak.
func (m *Model) numbersToTrain(sources []*source) float64 {
	// A weight has its gradient, its transpose, Adam's two averages and its best value, and a checkpoint copies four of these.
	const copies = 11
	var lengths []int
	words := map[string]bool{}
	for _, c := range sources {
		for passage := range m.passages(c.train) {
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
	batch, tokens := lengths[max(0, len(lengths)-m.info.Settings.Batch):], 0
	for _, n := range batch {
		tokens += n
	}
	heads := m.heads[sources[0].Head : sources[len(sources)-1].Head+1]
	size, forms := m.sizeOf(len(words), 0, heads), float64(heads[0].Forms()+16)
	return copies*size.Weights + float64(tokens)*size.Token + float64(min(tokens, len(words)))*size.Word +
		1.25*float64(len(batch))*forms*forms + // each example's share of the transitions' gradient
		float64(min(len(words), tagger.ChunkTokens/4)*10*m.info.Settings.Hidden) // scoring the dev data
}
