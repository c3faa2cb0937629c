package front

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/command"
	advice "github.com/tagloom/tagloom/internal/message"
)

var (
	// A command's first word stands alone or before an argument, where a Go statement has an operator or a bracket.
	commandLine = regexp.MustCompile(`^(?:tagloom>?\s+)?([a-z]+)(?:\s*$|\s+(?:--|[\pL\pN~/.]))`)
	magicLine   = regexp.MustCompile(`^%%?[ \t]*(\pL+)`)
	// Go's import names a path in quotes, and tagloom's does not.
	goImport = regexp.MustCompile("^import\\s+(\\S+\\s*)?[\"`(]")
)

// misplacedPrompt explains what is wrong with a cell that was meant for the prompt, but would go to GoNB. Otherwise it returns "".
func misplacedPrompt(code string) string {
	first, _, _ := strings.Cut(afterComments(code), "\n")
	first = strings.TrimSpace(first)
	if typed := magicLine.FindStringSubmatch(first); typed != nil &&
		strings.Contains(advice.DidYouMean(typed[1], []string{strings.TrimLeft(magic, "%")}), "did you mean") {
		return fmt.Sprintf("there is no magic %q; did you mean %s?", typed[0], magic)
	}
	if word := commandLine.FindStringSubmatch(first); word != nil && isCommand(word[1]) && !goImport.MatchString(first) {
		return fmt.Sprintf("%q is one of tagloom's commands, and this is a Go cell; put the line %s above it", word[1], magic)
	}
	if !strings.Contains(code, "`") && !strings.HasPrefix(first, "%%writefile") && strings.Contains(code+"\n", "\n"+magic+"\n") {
		return magic + " must come first in its cell, so give the commands a cell of their own"
	}
	return ""
}

func isCommand(word string) bool {
	return slices.ContainsFunc(command.New(), func(c command.Command) bool { return strings.Fields(c.Name)[0] == word })
}

var (
	compilerError = regexp.MustCompile(`(?m)^\S*main\.go:\d+:\d+: `)
	// GoNB gives each of the compiler's messages after its place in the notebook, and some lines of the program that it generated.
	placedMessage = regexp.MustCompile(`(?s)^(Cell\[\d+\]: Line \d+)\n.*\n([^\n]+)$`)
	undefinedName = regexp.MustCompile(`undefined: (\w+)(?:\.(\w+))?`)
	colour        = regexp.MustCompile(`\x1b\[[0-9;]*m`)
)

// shortened returns a Go cell's failure with one line for each of the compiler's messages.
func (f *front) shortened(result failure, code string) failure {
	if !compilerError.MatchString(result.Value) {
		return result
	}
	var lines []string
	for _, entry := range result.Traceback {
		entry = placedMessage.ReplaceAllString(colour.ReplaceAllString(entry, ""), "$1: $2")
		if strings.TrimSpace(entry) != "" && entry != "# cell" {
			lines = append(lines, entry+f.adviceOn(entry, code))
		}
	}
	result.Traceback = lines
	return result
}

// adviceOn returns the end of a compiler's message about a cell's code: what may help, or "".
func (f *front) adviceOn(message, code string) string {
	undefined := undefinedName.FindStringSubmatch(message)
	if undefined == nil {
		return ""
	}
	pkg, used := undefined[1], []string{undefined[2]}
	if undefined[2] == "" { // goimports adds no import for a package in which a name is misspelt
		used = nil
		for _, selector := range regexp.MustCompile(`\b`+pkg+`\.(\p{Lu}\w*)`).FindAllStringSubmatch(code, -1) {
			used = append(used, selector[1])
		}
	}
	exported := f.exported(pkg)
	for _, name := range used {
		if near := advice.DidYouMean(name, exported); !slices.Contains(exported, name) && strings.Contains(near, "did you mean") {
			return strings.Replace(near, `"`, `"`+pkg+".", 1)
		}
	}
	if undefined[2] != "" {
		return ""
	}
	return "; if an earlier cell declares or imports that, run it first, since a kernel that restarts forgets them"
}
