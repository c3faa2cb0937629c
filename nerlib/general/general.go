// Package general is the ready-made tagger for English, which needs no training. It is one model of several open corpora, and
// answers in any of their tag-sets, or in any list of their types. docs/general.md is its model card.
//
// The package embeds only the head, the BiLSTM-CRF that tagloom trained. The encoder below it is downloaded when it is first needed.
// Every workspace has the model under [Name], so only a program with no workspace needs this package.
package general

import (
	_ "embed"

	"github.com/tagloom/tagloom/nerlib"
)

// Name is the model's name in every workspace.
const Name = "general"

//go:embed head.safetensors
var head []byte

// Load returns the model. It uses no network, and the zero options work.
func Load(opts nerlib.LoadOptions) (*nerlib.Model, error) {
	m, err := nerlib.Load(head, opts)
	if err != nil {
		return nil, err
	}
	return m.Named(Name), nil
}
