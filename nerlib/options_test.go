package nerlib

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/score"
)

// Every option is set in turn. A question must either refuse it by name, or be listed here as using it.
func TestAQuestionUsesAnOptionOrRefusesIt(t *testing.T) {
	m, c, ctx := hier(sure, "T1"), notes("T1"), t.Context()
	all := reflect.ValueOf(Options{
		TagSet: "T1", Like: c, Hierarchy: figure1, BackOff: 0.5, Rules: ruled("tag: Name, words: [Vega]"), Pins: pins("0=Name"), Fine: true,
		Match: score.Token, Consolidate: ByRandom, Decode: Summed, Exact: true, Calibrated: true, Recall: 0.5, Hiding: &Hiding{},
		Precision: Float32, Label: "Name", NBest: 2, Limit: 1, Threads: 1,
	})
	const tags = "TagSet Like Hierarchy Rules Consolidate Decode Precision Threads "
	for _, q := range []struct {
		uses string
		ask  func(Options) error
	}{
		{tags + "BackOff Pins Exact Calibrated NBest", func(o Options) error { return errorOf(m.Tag(ctx, "Ilsa", o)) }},
		{tags + "Pins Exact Calibrated Fine Limit", func(o Options) error { return errorOf(m.Marginals(ctx, "Ilsa", o)) }},
		{tags + "BackOff Exact Calibrated Recall Hiding", func(o Options) error { return errorOf(m.Redact(ctx, "Ilsa", o)) }},
		{tags + "BackOff Recall Hiding", func(o Options) error { return errorOf(m.EvaluateRedaction(ctx, c, o)) }},
		{tags + "BackOff Recall Hiding", func(o Options) error { return errorOf(m.NewRedactingStream(o)) }},
		{tags + "BackOff Exact Calibrated", func(o Options) error { return errorOf(m.NewStream(o)) }},
		{tags + "BackOff", func(o Options) error { return errorOf(m.Predict(ctx, c, o)) }},
		{tags + "BackOff Match", func(o Options) error { return errorOf(m.Evaluate(ctx, c, o)) }},
		{tags + "BackOff Label Limit", func(o Options) error { return errorOf(m.Errors(ctx, c, o)) }},
		{tags + "Limit", func(o Options) error { return errorOf(m.Collisions(ctx, c, o)) }},
		{tags + "Exact Calibrated", func(o Options) error { return errorOf(m.Calibration(ctx, c, o)) }},
		{tags + "Limit", func(o Options) error { return errorOf(m.Next(ctx, c, NextOptions{Options: o})) }},
		{"Precision Threads", func(o Options) error { return errorOf(m.Explain(ctx, c, 0, o)) }},
		{"Threads", func(o Options) error { return errorOf(m.WithDev(ctx, []*data.Corpus{c}, o)) }},
		{"Match Threads", func(o Options) error { return errorOf(Score(c, c, o)) }},
	} {
		for field, value := range all.Fields() {
			var one Options
			reflect.ValueOf(&one).Elem().FieldByName(field.Name).Set(value)
			err := q.ask(one)
			refusal, typed := errors.AsType[*OptionError](err)
			refused := typed && refusal.Options()[0] == message.Option("Options."+field.Name) && strings.Contains(err.Error(), "no effect")
			if value.IsZero() || refused == slices.Contains(strings.Fields(q.uses), field.Name) {
				t.Errorf("the question that uses %s answers %s with the error %v", q.uses, field.Name, err)
			}
		}
	}
}
