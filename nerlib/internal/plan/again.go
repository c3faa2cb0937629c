package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/maxent"
	"github.com/tagloom/tagloom/nerlib/internal/model"
)

// Again completes a config that has a model's objects, so that it trains that model again on its corpora.
// It sets only what differs from the defaults.
func Again(m *model.Model, c Config, corpora ...*data.Corpus) (Config, error) {
	info, s := m.Info, m.Info.Settings
	c.Seed, c.Tune, c.Precision = s.Seed, info.Tune, info.Precision
	if classifier, isMaxEnt := m.Tagger.(*maxent.Tagger); isMaxEnt {
		c.Kind, c.NoPOS, c.Gazetteers = model.MaxEnt, !info.POS, map[string][]string{}
		for _, g := range classifier.Gazetteers {
			c.Gazetteers[g.Tag] = g.Names
		}
		return c, nil
	}
	// Each of these steps may change the defaults that the next compares with.
	for _, step := range []func(usual model.Info){
		func(usual model.Info) {
			isPapers := !info.Tied && !info.Recased && (usual.Tied || usual.Recased)
			if info.Kind != usual.Kind || isPapers {
				c.Kind = info.Kind
			}
			c.Context = unless(s.Context, usual.Settings.Context)
			if len(info.Marked) > 0 && !slices.Equal(info.Marked, usual.Marked) {
				c.EntityShare = math.Round(1e6*info.Marked[0].EntityShare) / 1e6
			}
			if u := usual.Settings; s.Decay != u.Decay || s.Patience != u.Patience || s.Tolerance != u.Tolerance {
				c.Patience = cmp.Or(s.Patience, Off)
			}
		},
		func(usual model.Info) {
			u := usual.Settings
			c.Epochs, c.Batch = unless(s.Epochs, u.Epochs), unless(s.Batch, u.Batch)
			c.Hidden, c.Rate = unless(s.Hidden, u.Hidden), unless(s.Rate, u.Rate)
			if s.Dropout != u.Dropout {
				c.Dropout = cmp.Or(s.Dropout, Off)
			}
			if u.Int8 && !s.Int8 && info.Precision == "" {
				c.Precision = model.Float32
			}
			c.Average, c.Tie = switched(info.Average, usual.Average), switched(info.Tied, usual.Tied)
			c.Recase = switched(info.Recased, usual.Recased)
		},
	} {
		usual, err := New(c, corpora...)
		if err != nil {
			return c, err
		}
		step(usual.Info)
	}
	return c, nil
}

// unless returns a setting, or zero if it is the usual one.
func unless[T comparable](setting, usual T) (zero T) {
	if setting == usual {
		return zero
	}
	return setting
}

// switched returns a switch's setting, or nil if it is the usual one.
func switched(on, usual bool) *bool {
	if on == usual {
		return nil
	}
	return &on
}
