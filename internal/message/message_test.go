package message

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"testing"
)

func bracketed(o Option) string { return "<" + string(o) + ">" }

func TestOnlyOptionsAreRespelt(t *testing.T) {
	inner := Errorf("cannot read %s: %v", "Config.Batch.csv", fs.ErrNotExist).Advise("lower %s or %s", Batch, Textf("even %s", Hidden))
	err := errors.Join(fmt.Errorf("Job.Out: %w", Errorf("first, %v", inner)), errors.New("Config.Tune"))
	const start = "Job.Out: first, cannot read Config.Batch.csv: file does not exist; "
	if got, want := Spell(err, bracketed), start+"lower <Config.Batch> or even <Config.Hidden>\nConfig.Tune"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := err.Error(), start+"lower Config.Batch or even Config.Hidden\nConfig.Tune"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	typed, found := errors.AsType[*Error](err)
	if !found || !slices.Equal(typed.Options(), []Option{Batch, Hidden}) || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the options or the cause of %v are lost", err)
	}
}

func TestATextIsAStringInJSON(t *testing.T) {
	content, err := json.Marshal(Textf("100%% of %s", Batch))
	var back Text
	if err := errors.Join(err, json.Unmarshal(content, &back)); err != nil || back.String() != "100% of Config.Batch" {
		t.Errorf("got %s, then %q and %v", content, back, err)
	}
}
