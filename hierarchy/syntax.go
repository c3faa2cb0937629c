package hierarchy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// onlyDocument returns the file's one YAML document, or nil if it has none.
func onlyDocument(src []byte, name string) (only *yaml.Node, err error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(src)); ; {
		doc := new(yaml.Node)
		switch err := decoder.Decode(doc); {
		case errors.Is(err, io.EOF):
			return only, nil
		case err != nil:
			return nil, syntaxError(err, string(src), name)
		case len(doc.Content) == 0 || isNull(doc.Content[0]):
		case only != nil:
			return nil, fmt.Errorf(`%s:%d: a file holds one hierarchy, but "---" starts another`, name, doc.Line)
		default:
			only = doc
		}
	}
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

// syntaxError gives the YAML library's error its right line, and a likely cause.
func syntaxError(err error, src, name string) error {
	parts := regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`).FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	problem, lines := parts[2], strings.Split(src, "\n")
	switch {
	case strings.Contains(problem, "UTF-8"):
		for i, text := range lines {
			if !utf8.ValidString(text) {
				return fmt.Errorf("%s:%d: the file is not UTF-8; save it as UTF-8", name, i+1)
			}
		}
	case regexp.MustCompile(`^did not find expected (',' or '.'|key|'-' indicator|node content|<document start>)$`).MatchString(problem):
		line++ // the library counts these from 0
	case strings.HasPrefix(problem, "found character"), strings.HasPrefix(problem, "mapping values"):
		line = max(line, 1) // and leaves the first line out
	}
	if line < 1 || line > len(lines) {
		return fmt.Errorf("%s: not valid YAML: %s", name, problem)
	}
	switch text := strings.TrimLeft(lines[line-1], " "); {
	case strings.HasPrefix(text, "\t"):
		problem = "indent with spaces, not tabs"
	case strings.HasPrefix(text, "```"):
		problem = "remove the Markdown fence"
	case strings.Contains(strings.Join(lines[max(line-2, 0):line], ""), "\u00a0"):
		problem = "this line or the one above has a no-break space (U+00A0); use a plain space"
	case problem == "did not find expected key":
		problem = "check the indentation and the brackets from this line on"
	}
	return fmt.Errorf("%s:%d: not valid YAML: %s", name, line, problem)
}
