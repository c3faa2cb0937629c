package nerlib

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/clinic"
	"github.com/tagloom/tagloom/hierarchy"
)

var people = must(hierarchy.New().Tag("PER", "singer").Tag("LOC", "country").Tag("Date").Build())

// A population is a synthetic corpus of people and places, some share of which have the finer tag.
type population struct {
	name               string
	singers, countries float64
	fine               bool
}

func (p population) corpus(sentences int) *data.Corpus {
	r := rand.New(rand.NewPCG(uint64(len(p.name)), 0))
	mention := func(share float64, tag, parent string) string {
		const names = 60
		switch {
		case r.Float64() >= share: // each corpus has others of its own
			return fmt.Sprintf("%s%s%c%c/%[2]s", p.name[:1], parent, 'a'+r.IntN(8), 'a'+r.IntN(8))
		case p.fine:
			parent = tag
		}
		n := r.IntN(names)
		return fmt.Sprintf("%s%c%c/%s", tag[:1], 'a'+n/8, 'a'+n%8, parent)
	}
	var all []string
	for range sentences {
		all = append(all, mention(p.singers, "singer", "PER")+" went to "+mention(p.countries, "country", "LOC"))
	}
	return corpus(p.name, data.Train, all...)
}

var music, news = population{"music", 0.9, 0.5, true}, population{"news", 0, 0.3, false}

func TestSharesAreEstimatedFromNames(t *testing.T) {
	for _, singers := range []float64{0, 0.4, 0.9} {
		coarse := population{"news", singers, 0.3, false}
		check := must(CheckHierarchy(people, music.corpus(300), coarse.corpus(600)))
		for i, want := range []HiddenTag{
			{"news", "singer", "PER", singers, 0.9, false, singers == 0}, {"news", "country", "LOC", 0.3, 0.5, false, false},
		} {
			got := check.Hidden[i]
			if math.Abs(got.Share-want.Share) < 0.08 && math.Abs(got.Home-want.Home) < 0.08 {
				got.Share, got.Home = want.Share, want.Home
			}
			same(t, "a hidden tag", got, fmt.Sprint(want))
		}
	}
}

func TestPartsOfANameHaveNoShare(t *testing.T) {
	var rough []string
	for _, h := range must(CheckHierarchy(clinic.Hierarchy(), must(clinic.Corpus("clinic-t1")), must(clinic.Corpus("clinic-t2")))).Hidden {
		if h.Label == "Name" && h.Rough && !h.Swallows {
			rough = append(rough, h.Tag)
		}
	}
	same(t, "the tags under Name that are parts", rough, "[First Name Last Name]")
}

func TestACheckFindsWhatIsLackingOrAtOdds(t *testing.T) {
	a := corpus("a", data.Train, "Jordan/PER met Georgia/PER in Oslo/LOC", "Jordan/PER took aspirin/Drug")
	b := corpus("b", data.Train, "jordan/country and Georgia/country and Oslo/country on Monday/Date")
	check := must(CheckHierarchy(people, a, b))
	same(t, "unknown labels", check.Unknown, "[{a [Drug]}]")
	same(t, "tags that nothing teaches", check.Unsupervised, "[singer]")
	same(t, "unmarked tags", check.Unmarked, "[{a [Date]} {b [PER LOC-Other]}]")
	same(t, "disagreements", check.Disagreements, "[{[a b] [PER country] 2 [Jordan Georgia]}]")
}

func TestHierWarnsAndHierPlusDivides(t *testing.T) {
	gold := news
	gold.fine = true
	test, f1 := must(gold.corpus(200).Select(data.Train)), map[Kind]float64{}
	for _, kind := range []Kind{Hier, Concat, HierPlus} {
		config := tiny(kind, 8)
		config.Hierarchy, config.Hidden = people, 16
		m := mustTrain(t, config, music.corpus(200), news.corpus(200))
		if warned := says(m.Info().Warnings, "singer is about"); warned != (kind == Hier) {
			t.Errorf("%s warns: %q", kind, m.Info().Warnings)
		}
		f1[kind] = must(m.Evaluate(t.Context(), test, Options{TagSet: "music"})).F1
	}
	if f1[HierPlus] < 0.95 || f1[HierPlus] < f1[Concat]+0.03 {
		t.Errorf("F1 in the fine tags: %v", f1)
	}
}
