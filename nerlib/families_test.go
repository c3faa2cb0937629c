package nerlib

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
)

// The tests of package transformer compare these models with Python. This one takes them through training, storing and importing.
func TestEachFamilyIsFrozenTunedAndImported(t *testing.T) {
	python, root := os.Getenv("TAGLOOM_PEER_PYTHON"), t.TempDir()
	if testing.Short() || python == "" && os.Getenv("CI") != "true" {
		t.Skip("it runs the Python with torch and transformers that TAGLOOM_PEER_PYTHON names")
	}
	if log, err := exec.Command(python, "internal/transformer/testdata/peer.py", root).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	for _, name := range []string{"camembert", "electra-small", "modernbert", "deberta-v2", "deberta-unshared"} {
		t.Run(name, func(t *testing.T) {
			e := must(OpenEncoder(t.Context(), filepath.Join(root, name+"ForTokenClassification-float32")))
			models := []*Model{must(Import(t.Context(), e, ImportOptions{}))}
			for _, tune := range []int{0, 2, TuneAll} {
				models = append(models, trainAndCompareLosses(t, e, tune))
			}
			if precision := models[0].Info().Precision; precision != Float32 && !e.Info().SuitsInt8() {
				t.Errorf("auto chose %s, which nobody has measured", precision)
			}
			for _, m := range models {
				marginals := func(m *Model) string {
					return string(must(json.Marshal(must(m.Marginals(t.Context(), "Ilsa Varn lives "+strings.Repeat("far away ", 40), Options{})))))
				}
				same(t, "its marginals once loaded", marginals(must(Load(saved(m), LoadOptions{}))), marginals(m))
			}
		})
	}
}

// trainAndCompareLosses checks that a model learns, and that training and tagging agree on its loss.
func trainAndCompareLosses(t *testing.T, e *Encoder, tune int) *Model {
	c, config := notes("T1"), tiny(Hier, 3)
	config.Encoder, config.Tune, config.Precision, config.Dropout, config.Rate = e, tune, Float32, Off, 0.05
	m := mustTrain(t, config, c)
	config.From, config.Epochs, config.Rate = m, 1, 1e-30 // one more epoch, which moves nothing
	inTraining := mustTrain(t, config, c).Info().Curve[0].Loss
	train, sum := must(c.Select(data.Train)), 0.0
	for n := range train.Sentences() {
		sum += must(m.Explain(t.Context(), train, n, Options{})).Loss
	}
	first, inTagging := m.Info().Curve[0].Loss, sum/float64(train.Stats().Tokens)
	if !(math.Abs(inTraining/inTagging-1) < 0.003 && inTagging < first) {
		t.Errorf("tuning %d: the loss was %g, and is %g in training and %g in tagging", tune, first, inTraining, inTagging)
	}
	return m
}
