package ruleset

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/partial"
	"github.com/tagloom/tagloom/nerlib/internal/names"
)

const maxBytes, maxRules = 1 << 20, 1000

// Read reads rules as YAML. Files of words are relative to the folder of path, and errors start with path.
func Read(r io.Reader, path string) (*Set, error) {
	text, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxBytes {
		return nil, fmt.Errorf("%s: a file of rules may be at most 1 MiB; put long lists in files of their own", path)
	}
	items, err := listOf(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	all := &Set{}
	for i, item := range items {
		one := &rule{}
		if err := one.read(resolved(item), filepath.Dir(path)); err != nil {
			return nil, fmt.Errorf("%s:%d: rule %d: %w", path, item.Line, i+1, err)
		}
		all.rules = append(all.rules, one)
	}
	return all, nil
}

func resolved(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// listOf returns the rules of a file, with or without "rules:" above them.
func listOf(text []byte) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("not valid YAML, which wants UTF-8, no tabs, and patterns in 'single quotes': %s",
				strings.TrimPrefix(err.Error(), "yaml: "))
		}
		documents = append(documents, slices.DeleteFunc(document.Content, func(n *yaml.Node) bool { return n.Tag == "!!null" })...)
	}
	if len(documents) > 1 {
		return nil, errors.New(`a file holds one list of rules, but "---" starts another`)
	}
	list := &yaml.Node{}
	if len(documents) == 1 {
		list = documents[0]
	}
	if list.Kind == yaml.MappingNode && len(list.Content) == 2 && strings.EqualFold(list.Content[0].Value, "rules") {
		list = list.Content[1]
	}
	switch {
	case list.Kind != yaml.SequenceNode || len(list.Content) == 0:
		return nil, errors.New(`the file must have one "rules:", and under it lines such as "- {tag: City, words: [Oslo, Lima]}"`)
	case len(list.Content) > maxRules:
		return nil, fmt.Errorf("a file may have at most %d rules; one rule can list many words", maxRules)
	}
	return list.Content, nil
}

func (r *rule) read(n *yaml.Node, folder string) error {
	if n.Kind != yaml.MappingNode {
		return errors.New("a rule looks like {tag: City, words: [Oslo, Lima]}")
	}
	var given, words []string
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := strings.ReplaceAll(strings.ToLower(pair[0].Value), "_", "-"), resolved(pair[1])
		if slices.Contains(given, key) {
			return fmt.Errorf("it has %s twice", key)
		}
		more, err := r.set(key, value, folder)
		if err != nil {
			return err
		}
		given, words = append(given, key), append(words, more...)
	}
	r.Words, r.List = len(words), strings.Join(words, "\n")
	return r.compile()
}

// set takes one key of a rule, and returns the words that it gives.
func (r *rule) set(key string, value *yaml.Node, folder string) (words []string, err error) {
	keys := []string{"tag", "not", "words", "pattern", "check", "file", "ignore-case"}
	switch {
	case !slices.Contains(keys, key):
		return nil, fmt.Errorf("there is no key %q%s", key, message.DidYouMean(key, keys))
	case key == "words":
		return wordsOf(value)
	case value.Kind != yaml.ScalarNode:
		return nil, fmt.Errorf("its %s must be one value; put it in 'single quotes' if it has brackets", key)
	}
	switch text := scalar(value); key {
	case "tag", "not":
		tag, negated := strings.CutPrefix(strings.TrimSpace(text), data.Not)
		if r.Tag != "" || negated && key == "not" || partial.Is(tag) || strings.ContainsFunc(tag, unicode.IsControl) {
			return nil, errors.New("it must have one plain tag, under either tag or not")
		}
		r.Tag, r.Not = tag, negated || key == "not"
	case "pattern":
		r.Pattern = text
	case "check":
		r.Check = strings.ToLower(text)
	case "ignore-case":
		if value.Decode(&r.IgnoreCase) != nil {
			return nil, fmt.Errorf("ignore-case is true or false, not %q", text)
		}
	case "file":
		r.File = filepath.Base(text)
		if !filepath.IsAbs(text) {
			text = filepath.Join(folder, text)
		}
		return readWords(text)
	}
	return nil, nil
}

// scalar returns a value as it was typed. YAML takes a word after ! for a type.
func scalar(n *yaml.Node) string {
	if strings.HasPrefix(n.Tag, "!") && !strings.HasPrefix(n.Tag, "!!") {
		return strings.TrimSpace(n.Tag + " " + n.Value)
	}
	return n.Value
}

func wordsOf(n *yaml.Node) (words []string, err error) {
	items := n.Content
	if n.Kind != yaml.SequenceNode {
		items = []*yaml.Node{n}
	}
	for _, item := range items {
		if resolved(item).Kind != yaml.ScalarNode {
			return nil, errors.New("its words must be a plain list, such as [Oslo, San Remo]; put one that has a colon in quotes")
		}
		if word := strings.Join(strings.Fields(scalar(resolved(item))), " "); word != "" {
			words = append(words, word)
		}
	}
	return words, nil
}

func readWords(path string) ([]string, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return names.ReadList(path, f)
}
