package command

import (
	"cmp"

	"github.com/tagloom/tagloom/internal/message"
)

// flagsOfOptions has the flag that sets each option which the library's messages name.
var flagsOfOptions = map[message.Option]string{
	message.Batch:           "--batch",
	message.Encoder:         "--encoder",
	message.EntityShare:     "--entity-share",
	message.From:            "--from",
	message.Hidden:          "--hidden",
	message.TrainHierarchy:  "--hierarchy",
	message.Kind:            "--model",
	message.NoPOS:           "--no-pos",
	message.Tune:            "--tune",
	message.Vectors:         "--vectors",
	message.Resplit:         "--resplit",
	message.Key:             "--key",
	message.Pseudonyms:      "--placeholder pseudonym",
	message.ShiftDates:      "--shift-dates",
	message.ImportHierarchy: "--hierarchy",
	message.ImportTagSet:    "--tagset",
	message.Columns:         "--column",
	message.OutFormat:       "--format",
	message.Hide:            "--hide",
	message.Out:             "--out",
	message.Pass:            "--pass",
	message.Patient:         "--patient",
	message.Replace:         "--replace",
	message.SkipUnreadable:  "--skip-unreadable",
	message.Dev:             "--dev",
	message.Annotator:       "--annotator",
	message.BackOff:         "--back-off",
	message.Calibrated:      "--calibrated",
	message.TextColumns:     "--column",
	message.Consolidate:     "--consolidate",
	message.Decode:          "--decode",
	message.DomainFrom:      "--domain-from",
	message.Encoding:        "--encoding",
	message.Exact:           "--calibrated=false",
	message.Fine:            "--fine",
	message.Format:          "--format",
	message.Hiding:          "--redact",
	message.Hierarchy:       "--hierarchy",
	message.KeepCase:        "--keep-case",
	message.Label:           "--tag",
	message.Labels:          "--labels",
	message.Layer:           "--layer",
	message.Like:            "--tagset",
	message.Limit:           "--limit",
	message.Match:           "--match",
	message.NBest:           "--nbest",
	message.Nested:          "--nested",
	message.Offsets:         "--offsets",
	message.On:              "--on",
	message.Pins:            "--pin",
	message.Precision:       "--precision",
	message.Recall:          "--recall",
	message.Rules:           "--rules",
	message.SpanEnd:         "--span-end",
	message.Split:           "--split",
	message.TagColumn:       "--tag-column",
	message.TagSet:          "--tagset",
	message.CorpusTagSet:    "load --tagset",
	message.Resume:          "--resume",
	message.Seeds:           "--seeds",
	message.Learn:           "--learn",
	message.Replacing:       "--replace",
}

// flagOf returns the flag that sets an option in this command.
func (c *Call) flagOf(o message.Option) string {
	if o == message.Format && c.command != nil && c.command.Name == "tag" { // whose --format is that of its output
		return "--read-as"
	}
	return cmp.Or(flagsOfOptions[o], string(o))
}

// A flagError is an error of the library that names its options as a command's flags.
type flagError struct {
	cause error
	call  *Call
}

func (e flagError) Error() string { return message.Spell(e.cause, e.call.flagOf) }
func (e flagError) Unwrap() error { return e.cause }
