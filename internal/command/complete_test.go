package command

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/nerlib/workspace"
)

func TestComplete(t *testing.T) {
	t.Chdir(t.TempDir())
	w, err := workspace.Open("workspace")
	if err == nil {
		err = os.WriteFile("my notes.conll", nil, 0o600)
	}
	table, session := New(), Session{Workspace: w}
	for _, line := range []string{"load clinic-t2", "train small clinic-t2 --hierarchy clinic --epochs 1 --hidden 4"} {
		if err == nil {
			_, err = table.Run(t.Context(), session, line)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	// Each line is cut at | before the word that is replaced.
	for line, want := range map[string][]string{
		"|tr":                                {"train"},
		"hierarchy |l":                       {"load", "link"},
		"help plot |cu":                      {"curve"},
		"train m |":                          {"clinic-t2"},
		"train m |clinic-t2:t":               {"clinic-t2:train", "clinic-t2:test"},
		"train m clinic-t2 |--hi":            {"--hierarchy", "--hidden"},
		"train m clinic-t2 --model |i":       {"indep"},
		"train m clinic-t2 --hierarchy |c":   {"clinic"},
		"eval |":                             {"small", "general"},
		"eval small clinic-t2 --tagset |T":   {"T1", "T2", "T3"},
		"tag small x --tagset |Age,Ho":       {"Age,Hospital"},
		"hierarchy link clinic Age Date |Ho": {"Hospital"},
		"hierarchy link clinic |fir":         {`"First Name"`},
		`hierarchy link clinic |"Last N`:     {`"Last Name"`},
		"derive d clinic-t2 --only |Age,A":   {"Age,Address", "Age,Age"},
		"load |wnut17-":                      {"wnut17-multilabel"},
		"load notes |my":                     {`"my notes.conll"`},
		"tag small Seen by |":                nil,
		"nonsense |":                         nil,
	} {
		start, suggestions := table.Complete(session, strings.Replace(line, "|", "", 1))
		var got []string
		for _, s := range suggestions {
			if got = append(got, s.Text); s.Hint == "" {
				t.Errorf("%s: %s has no hint", line, s.Text)
			}
		}
		if !slices.Equal(got, want) || start != strings.Index(line, "|") {
			t.Errorf("%s: got %q at %d, want %q", line, got, start, want)
		}
	}
}
