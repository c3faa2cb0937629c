package nerlib

import (
	"bytes"
	"slices"
	"testing"

	"github.com/tagloom/tagloom/data"
)

// withAndWithout trains a kind without and with an option that HierPlus always has. It must change the weights
// and the fingerprint of every other kind, and neither of HierPlus.
func withAndWithout(t *testing.T, kind Kind, set func(*Config)) (plain, with *Model) {
	t.Helper()
	config := tiny(kind, 3)
	plain = mustTrain(t, config)
	set(&config)
	with = mustTrain(t, config)
	sameWeights := slices.Equal(weightsOf(plain), weightsOf(with))
	sameKey := must(Fingerprint(config, notes("T1"))) == must(Fingerprint(tiny(kind, 3), notes("T1")))
	if sameWeights != (kind == HierPlus) || sameKey != sameWeights {
		t.Errorf("%s: the same weights %v, the same fingerprint %v", kind, sameWeights, sameKey)
	}
	return plain, with
}

func TestEveryKindCanAverage(t *testing.T) {
	for _, kind := range append(Kinds(), HierPlus) {
		plain, averaged := withAndWithout(t, kind, func(c *Config) { c.Average = new(true) })
		if plain.Info().Curve[0].Loss != averaged.Info().Curve[0].Loss {
			t.Errorf("%s: averaging changed the loss", kind)
		}
	}
}

func TestEveryKindCanTieAndStoresOnlyTheSums(t *testing.T) {
	for _, kind := range append(Kinds(), HierPlus) {
		plain, tied := withAndWithout(t, kind, func(c *Config) { c.Tie = new(true) })
		if len(weightsOf(plain)) != len(weightsOf(tied)) {
			t.Errorf("%s: tying changed the number of weights", kind)
		}
		var file bytes.Buffer
		must(0, tied.Save(&file, SaveOptions{}))
		if loaded := must(Load(file.Bytes(), LoadOptions{})); !loaded.Info().Tied || !slices.Equal(weightsOf(loaded), weightsOf(tied)) {
			t.Errorf("%s comes back from its file as another model", kind)
		}
	}
}

func TestOnlyHierTiesAlongTheHierarchy(t *testing.T) {
	for kind, want := range map[Kind]string{
		Hier:   "[[First Last Name-Other] [Street City Address-Other Hospital] [Street City Address-Other] [Age>90 Age-Other]]",
		Concat: "[]",
	} {
		p := must(tiny(kind, 1).plan([]*data.Corpus{notes("T1"), notes("T2")}))
		head := p.Heads[0]
		var kin [][]string
		for _, family := range p.Design().Layout.Families(p.Hierarchy, head)[len(head.States):] { // after each alone, and all
			kin = append(kin, nil)
			for _, state := range family {
				kin[len(kin)-1] = append(kin[len(kin)-1], head.States[state].Name)
			}
		}
		same(t, string(kind), kin, want)
	}
}
