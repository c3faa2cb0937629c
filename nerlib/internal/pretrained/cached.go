package pretrained

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
	"github.com/tagloom/tagloom/nerlib/internal/statecache"
	"github.com/tagloom/tagloom/nerlib/internal/transformer"
)

// statesVersion changes whenever the same text and weights would give other states.
const statesVersion = 1

// A Request says which states to compute, and how.
type Request struct {
	// Tune is how many layers at the top the caller will fine-tune. The words' states are then
	// the mean over those below, and the subwords' states that go into the next come after them.
	Tune      int
	Precision transformer.Precision
	Threads   int
}

// Cached is the states of some passages. They stay on disk, and can be read until Close.
type Cached struct {
	Layouts []Layout // by passage; only if layers are left to tune
	Close   func()

	cache *statecache.Cache
	keys  []statecache.Key
}

// Cache computes the states of those passages that the cache lacks, and puts them there.
func (m *Model) Cache(ctx context.Context, passages [][]string, r Request) (*Cached, error) {
	cache, release, err := m.library.hold()
	if err != nil {
		return nil, err
	}
	c := &Cached{Close: release, cache: cache}
	recipe := fmt.Sprintln(statesVersion, m.reference.Hash, r.Tune, r.Precision, simd.Name())
	var text []byte
	for _, words := range passages {
		text = append(text[:0], recipe...)
		for _, word := range words {
			text = append(binary.AppendUvarint(text, uint64(len(word))), word...)
		}
		c.keys = append(c.keys, sha256.Sum256(text))
	}
	err = c.fill(ctx, m, passages, r)
	if err == nil && r.Tune > 0 {
		err = c.computeLayouts(ctx, m, passages)
	}
	if err != nil {
		release()
		return nil, err
	}
	return c, nil
}

// fill goes through the passages from a random one on, so that trainings side by side share the work.
func (c *Cached) fill(ctx context.Context, m *Model, passages [][]string, r Request) error {
	const blockTokens = 4096
	var missing []int
	progress, listed := Progress{Encoder: m.reference.ID}, map[statecache.Key]bool{}
	for i, key := range c.keys {
		if !listed[key] && !c.cache.Has(key) {
			missing, listed[key] = append(missing, i), true
			progress.Total += int64(len(passages[i]))
		}
	}
	if len(missing) == 0 {
		return nil
	}
	options, want := transformer.Options{Precision: r.Precision, Threads: r.Threads}, transformer.Mean
	if r.Tune > 0 {
		options.Layers, want = m.reference.Layers-r.Tune, want|transformer.Last
	}
	if r.Tune == m.reference.Layers {
		options.Layers = transformer.NoLayers
	}
	runner, err := m.Runner(ctx, options)
	if err != nil {
		return err
	}
	first := rand.IntN(len(missing))
	missing = append(missing[first:], missing[:first]...)
	for len(missing) > 0 {
		var block [][]string
		var keys []statecache.Key
		for tokens := 0; len(missing) > 0 && tokens < blockTokens*r.Threads; missing = missing[1:] {
			words, key := passages[missing[0]], c.keys[missing[0]]
			if c.cache.Has(key) {
				progress.Done += int64(len(words))
			} else {
				block, keys, tokens = append(block, words), append(keys, key), tokens+len(words)
			}
		}
		err := runner.states(ctx, block, want, r.Threads, func(i int, states []uint16) error {
			if runner.Stale() {
				return fmt.Errorf("the weights of %s changed while they were being read", m.reference.ID)
			}
			if err := c.cache.Put(keys[i], states); err != nil {
				return fmt.Errorf("the cache of states: %w", err)
			}
			progress.Done += int64(len(block[i]))
			m.report.send(progress)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Cached) computeLayouts(ctx context.Context, m *Model, passages [][]string) error {
	f, err := m.open(ctx)
	if err != nil {
		return err
	}
	splitter, err := f.splitter()
	for i := 0; i < len(passages) && err == nil; i++ {
		c.Layouts = append(c.Layouts, splitter.layOut(passages[i]))
	}
	return err
}

// Get reads the states of a passage, which must be exactly as long as into. Any thread may call it.
func (c *Cached) Get(passage int, into []uint16) error {
	if !c.cache.Get(c.keys[passage], into) {
		return errors.New("the cache of states was damaged while in use; try again")
	}
	return nil
}
