package command

import (
	"regexp"
	"strings"
	"testing"
)

func refusal(t *testing.T, line string) string {
	t.Helper()
	_, err := New().parse(&Call{}, splitLine(line))
	if err == nil {
		t.Fatalf("%s is accepted", line)
	}
	_, advice, _ := strings.Cut(err.Error(), ";")
	return advice
}

func TestNoGuessIsDestructive(t *testing.T) {
	for line, harmful := range map[string]string{
		"renamed a b": "remove", "remote": "remove", "move a b": "remove", "rem": "remove", "removed": "remove", "review": "remove",
		"upset": "unset", "onset": "unset", "unto": "undo", "read": "redo", "load a b --place": "--replace",
		"hierarchy save h": "same", "hierarchy name h": "same", "hierarchy uplink h a b": "unlink", "hierarchy inline h": "unlink",
		"tag m --input notes.txt": "--out", "export m --put x": "--out", "report r --outline": "--out", "plot tags c --opt x": "--out",
	} {
		if advice := refusal(t, line); strings.Contains(advice, harmful) {
			t.Errorf("%s leads to %s:%s", line, harmful, advice)
		}
	}
}

func TestASlipOrASynonymStillFindsADestructiveWord(t *testing.T) {
	for line, want := range map[string]string{
		"remvoe x": "remove", "remov x": "remove", "removve x": "remove", "REMOVE x": "remove", "delete x": "remove",
		"hierarchy unlnk h a b": "unlink", "hierarchy merge h a b": "same", "export m --output x": "--out",
	} {
		if advice := refusal(t, line); !strings.Contains(advice, `did you mean "`+want+`"?`) {
			t.Errorf("%s should lead to %s:%s", line, want, advice)
		}
	}
}

func TestWhatDestroysIsListed(t *testing.T) {
	destroys := regexp.MustCompile(`^(delete|remove|overwrite|discard|erase|take back)\b`)
	for _, c := range New() {
		if _, listed := destructive[c.Name]; destroys.MatchString(c.Summary) && !listed {
			t.Errorf("%s will %s", c.Name, c.Summary)
		}
		for _, f := range c.Flags {
			if _, listed := destructive["--"+f.Name]; destroys.MatchString(f.Help) && !listed {
				t.Errorf("%s --%s will %s", c.Name, f.Name, f.Help)
			}
		}
	}
}
