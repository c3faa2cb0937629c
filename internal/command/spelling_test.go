package command

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/tagloom/tagloom/internal/message"
)

func TestEveryOptionThatAMessageNamesHasAFlagThatExists(t *testing.T) {
	source, err := os.ReadFile("../message/options.go")
	options := regexp.MustCompile(`Option = "(.*)"`).FindAllStringSubmatch(string(source), -1)
	if err != nil || len(options) != len(flagsOfOptions) {
		t.Errorf("there are %d options and %d flags for them (%v)", len(options), len(flagsOfOptions), err)
	}
	for _, option := range options {
		flag := regexp.MustCompile(`--([a-z-]+)`).FindStringSubmatch(flagsOfOptions[message.Option(option[1])])
		if flag == nil || !slices.ContainsFunc(New(), func(c Command) bool { _, has := c.flag(flag[1]); return has }) {
			t.Errorf("%s has the flag %q, which no command takes", option[1], flag)
		}
	}
}
