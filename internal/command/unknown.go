package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/message"
)

// destructive lists the commands and flags that delete or overwrite what a user has, each with
// the other words that mean it. They are never suggested for a word that is merely similar:
// --input is near --out, and remote is nearer remove.
var destructive = map[string][]string{
	"remove":           {"delete", "del", "rm"},
	"unset":            nil,
	"undo":             nil,
	"redo":             nil,
	"--replace":        {"--force", "--overwrite"},
	"cache clear":      {"clean", "purge"},
	"cache limit":      nil,
	"hierarchy same":   {"merge"},
	"hierarchy unlink": nil,
	"--out":            {"--output", "--outfile"},
}

// suggest returns the end of an error message for an unknown command or flag. family is the first word of a subcommand, or "".
func suggest(family, typed string, valid []string) string {
	var harmless []string
	for _, name := range valid {
		synonyms, destroys := destructive[strings.TrimSpace(family+" "+name)]
		if !destroys {
			harmless = append(harmless, name)
		} else if lower := strings.ToLower(typed); isTypoOf(lower, name) || slices.Contains(synonyms, lower) {
			return message.DidYouMean(name, []string{name})
		}
	}
	return message.DidYouMean(typed, harmless)
}

// isTypoOf reports whether typed is name but for one letter that is dropped, doubled,
// or swapped with the next. Another letter in its place may well make another word.
func isTypoOf(typed, name string) bool {
	for i := range len(name) {
		swapped := i > 0 && typed == name[:i-1]+name[i:i+1]+name[i-1:i]+name[i+1:]
		if swapped || typed == name[:i]+name[i+1:] || typed == name[:i+1]+name[i:] {
			return true
		}
	}
	return typed == name
}

// isSuggestion reports whether the advice suggests one similar word.
func isSuggestion(advice string) bool { return strings.Contains(advice, "did you mean") }

func (t Table) unknown(words []string) error {
	if members := t.next(words[0]); len(members) > 0 && len(words) > 1 && words[0] != "" {
		return fmt.Errorf("there is no command %q%s (help %s lists them all)",
			words[0]+" "+words[1], suggest(words[0], words[1], members), words[0])
	}
	return fmt.Errorf("there is no command %q%s (help lists them all)", words[0], suggest("", words[0], t.next("")))
}

func (c *Command) suggestFlag(name string) string {
	if name == "" {
		return ""
	}
	var names []string
	for _, f := range c.allFlags() {
		names = append(names, "--"+f.Name)
	}
	advice := suggest("", "--"+name, names)
	if !isSuggestion(advice) && c.Name != "" {
		advice += " (help " + c.Name + " lists them all)"
	}
	return advice
}
