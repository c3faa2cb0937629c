package command

import (
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/plots/page"
)

// flagNames lists the options that the library's messages name, each with the flag that sets it.
var flagNames = []string{
	"Config.Batch", "--batch",
	"Config.Encoder", "--encoder",
	"Config.EntityShare", "--entity-share",
	"Config.From", "--from",
	"Config.Hidden", "--hidden",
	"Config.Hierarchy", "--hierarchy",
	"Config.Kind", "--model",
	"Config.NoPOS", "--no-pos",
	"Config.Tune", "--tune",
	"Config.Vectors", "--vectors",
	"Corpus.Resplit", "--resplit",
	"Hiding.Key", "--key",
	"Hiding.Pseudonyms", "--placeholder pseudonym",
	"Hiding.ShiftDates", "--shift-dates",
	"ImportOptions.Hierarchy", "--hierarchy",
	"ImportOptions.TagSet", "--tagset",
	"Job.Columns", "--column",
	"Job.Format", "--format",
	"Job.Hide", "--hide",
	"Job.Out", "--out",
	"Job.Pass", "--pass",
	"Job.Patient", "--patient",
	"Job.Replace", "--replace",
	"Job.SkipUnreadable", "--skip-unreadable",
	"Model.WithDev", "--dev",
	"Options.Annotator", "--annotator",
	"Options.BackOff", "--back-off",
	"Options.DomainFrom", "--domain-from",
	"Options.Encoding", "--encoding",
	"Options.Format", "--format",
	"Options.KeepCase", "--keep-case",
	"Options.Hierarchy", "--hierarchy",
	"Options.Labels", "--labels",
	"Options.Nested", "--nested",
	"Options.Offsets", "--offsets",
	"Options.Rules", "--rules",
	"Options.Split", "--split",
	"Options.TagColumn", "--tag-column",
	"Options.TagSet", "--tagset",
	"Scheme.TagSet", "load --tagset",
	"TrainOptions.Resume", "--resume",
	"TrainOptions.Seeds", "--seeds",
	"Workspace.Replacing", "--replace",
}

// flagOf returns the flag that sets an option in this command.
func (c *Call) flagOf(o message.Option) string {
	if o == message.Format && c.command != nil && c.command.Name == "tag" { // whose --format is that of its output
		return "--read-as"
	}
	if at := slices.Index(flagNames, string(o)); at >= 0 {
		return flagNames[at+1]
	}
	return string(o)
}

// spell puts flags in place of the Go names of options.
func (c *Call) spell(text string) string { return strings.NewReplacer(flagNames...).Replace(text) }

// spellPage spells a page's advice. Its other blocks hold users' text.
func (c *Call) spellPage(shown page.Page) page.Page {
	shown = slices.Clone(shown)
	for i, block := range shown {
		switch advice := block.(type) {
		case page.Note:
			shown[i] = page.Note(c.spell(string(advice)))
		case page.Warning:
			shown[i] = page.Warning(c.spell(string(advice)))
		case page.Picture:
			advice.Instead = c.spellPage(advice.Instead)
			shown[i] = advice
		}
	}
	return shown
}

// A spelledError is an error of the library, as the prompt words it.
type spelledError struct {
	cause   error
	message string
}

func (e spelledError) Error() string { return e.message }
func (e spelledError) Unwrap() error { return e.cause }
