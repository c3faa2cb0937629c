package hierarchy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/tagloom/tagloom/internal/message"
)

const (
	formatVersion = 1
	maxFileSize   = 1 << 20
)

// A comment is what a file says above an entry and at the end of its line.
type comment struct{ above, beside string }

// Load reads a hierarchy from a YAML file; see [Read].
func Load(path string) (*Hierarchy, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return Read(f, path)
}

// Read reads a hierarchy as YAML. Errors start with name and a line number.
//
//	tags:                 # parent: its children
//	  Name: [First Name, Last Name]
//	  Date: []
//	tagsets:              # a list of tags, or a map from label to tag
//	  T1: [First Name, Last Name]
//	  T2: {PER: Name, DATE: Date}
func Read(r io.Reader, name string) (*Hierarchy, error) {
	src, err := io.ReadAll(io.LimitReader(r, maxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(src) > maxFileSize {
		return nil, fmt.Errorf("%s: a hierarchy file may be at most 1 MiB", name)
	}
	doc, err := onlyDocument(src, name)
	if err != nil {
		return nil, err
	}
	p := parser{Builder: &Builder{file: name, lines: map[string]int{}, comments: map[string]comment{}}}
	if doc != nil {
		p.document(doc)
	}
	if p.err != nil {
		return nil, fmt.Errorf("%s:%d: %w", name, p.line, p.err)
	}
	if !p.listsTags {
		return nil, fmt.Errorf(`%s: no tags; list them under "tags:", as in "Name: [First Name, Last Name]"`, name)
	}
	return p.Build()
}

// A parser feeds a Builder, and remembers the line of its first mistake.
type parser struct {
	*Builder
	line      int
	listsTags bool // the file has a map under "tags:", even if an empty one
}

// at moves to a node, and returns it with any alias resolved.
func (p *parser) at(n *yaml.Node) *yaml.Node {
	if p.err == nil {
		p.line = n.Line
	}
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func (p *parser) document(doc *yaml.Node) {
	const sections = `"tags:" and "tagsets:"`
	root := doc.Content[0]
	p.pairs(root, sections, p.version) // first, since a newer file may have sections that this reader lacks
	var tags, tagSets []*yaml.Node
	p.pairs(root, sections, func(key, value *yaml.Node) {
		if key == root.Content[0] {
			p.header = tidyComment(doc.HeadComment + "\n" + key.HeadComment)
		}
		switch name := strings.ToLower(p.name(key)); name {
		case "version":
		case "tags":
			tags = append(tags, value)
		case "tagsets":
			tagSets = append(tagSets, value)
		default:
			p.fail(fmt.Errorf("unknown section %q%s", key.Value, message.DidYouMean(name, []string{"tags", "tagsets"})))
		}
	})
	// Parents are declared before any child, so that Write keeps the order of their lines.
	for _, visit := range []func(key, value *yaml.Node){p.parent, p.childrenOf} {
		for _, section := range tags {
			p.listsTags = p.listsTags || p.at(section).Kind == yaml.MappingNode
			p.pairs(section, `lines such as "Name: [First Name, Last Name]"`, visit)
		}
	}
	for _, section := range tagSets {
		p.pairs(section, `lines such as "T1: [Name, Date]"`, p.tagSet)
	}
}

func (p *parser) version(key, value *yaml.Node) {
	if !strings.EqualFold(key.Value, "version") {
		return
	}
	switch version, err := strconv.ParseFloat(p.at(value).Value, 64); {
	case err == nil && version > formatVersion:
		p.fail(fmt.Errorf("the format is version %g, and this tagloom reads up to %d; use a newer tagloom", version, formatVersion))
	case version != formatVersion:
		p.fail(fmt.Errorf(`%q is no version of the format; write "version: %d", or leave the line out`, value.Value, formatVersion))
	}
}

func (p *parser) parent(key, value *yaml.Node) {
	if tag := p.name(key); p.lines[tag] == 0 {
		p.Tag(tag)
		p.lines[tag], p.comments[tag] = key.Line, commentOf(key, value)
	}
}

func (p *parser) childrenOf(key, value *yaml.Node) {
	tag := p.name(key)
	p.list(value, func(child string) {
		p.Tag(tag, child)
		if p.lines[child] == 0 {
			p.lines[child] = p.line
		}
	})
}

func (p *parser) tagSet(key, value *yaml.Node) {
	var labels []Label
	add := func(label, tag string) {
		p.require(tag)
		labels = append(labels, Label{label, tag})
		if len(labels) > maxTags {
			p.fail(fmt.Errorf("a tag-set may have at most %d labels", maxTags))
		}
	}
	if p.at(value).Kind == yaml.MappingNode {
		p.pairs(value, "", func(label, tag *yaml.Node) { add(p.name(label), p.name(tag)) })
	} else {
		p.list(value, func(tag string) { add(tag, tag) })
	}
	p.addTagSet(p.name(key), labels)
	p.tagSets[len(p.tagSets)-1].comment = commentOf(key, value)
}

func (p *parser) pairs(n *yaml.Node, expected string, visit func(key, value *yaml.Node)) {
	n = p.at(n)
	if n.Kind != yaml.MappingNode && !isNull(n) {
		p.fail(errors.New("expected " + expected))
	}
	for i := 0; i+1 < len(n.Content) && p.err == nil; i += 2 {
		visit(n.Content[i], n.Content[i+1])
	}
}

// list visits the names in a list. One name, or nothing, stands for a list too.
func (p *parser) list(n *yaml.Node, visit func(name string)) {
	n = p.at(n)
	switch {
	case n.Kind == yaml.SequenceNode:
		for i := 0; i < len(n.Content) && p.err == nil; i++ {
			visit(p.name(n.Content[i]))
		}
	case n.Kind == yaml.ScalarNode && n.Style == 0 && strings.Contains(n.Value, ","):
		p.fail(fmt.Errorf("put a list in brackets, as [%s], or one name with a comma in quotes", n.Value))
	case !isNull(n):
		visit(p.name(n))
	}
}

func (p *parser) name(n *yaml.Node) string {
	n = p.at(n)
	if n.Kind != yaml.ScalarNode {
		p.fail(errors.New("expected a name; tags do not nest, so give each parent a line of its own"))
	}
	if n.Style == 0 { // YAML trims only plain spaces, and text from a web page has no-break ones
		return strings.TrimSpace(n.Value)
	}
	return n.Value
}

func commentOf(key, value *yaml.Node) comment {
	return comment{tidyComment(key.HeadComment), strings.ReplaceAll(tidyComment(key.LineComment+"\n"+value.LineComment), "\n", " ")}
}

// tidyComment drops blank lines, and whatever would end a comment early or make the YAML invalid.
func tidyComment(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(strings.Map(func(r rune) rune {
			if isControl(r) || r == '\ufeff' || unicode.Is(unicode.Noncharacter_Code_Point, r) {
				return ' '
			}
			return r
		}, line))
		if line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// Write writes the hierarchy as [Read] reads it, without the closure's tags.
// Comments at the head of the file, on tags and on tag-sets are kept.
func (h *Hierarchy) Write(w io.Writer) error {
	b := h.source
	text := func(s string) *yaml.Node {
		n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s}
		if strings.TrimSpace(s) != s {
			n.Style = yaml.DoubleQuotedStyle
		}
		return n
	}
	put := func(in *yaml.Node, name string, value *yaml.Node, c comment) {
		key := text(name)
		key.HeadComment, value.LineComment = c.above, c.beside
		in.Content = append(in.Content, key, value)
	}
	tags, tagSets, root := &yaml.Node{Kind: yaml.MappingNode}, &yaml.Node{Kind: yaml.MappingNode}, &yaml.Node{Kind: yaml.MappingNode}
	for _, tag := range b.tags {
		children := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, child := range b.children[tag] {
			children.Content = append(children.Content, text(child))
		}
		if len(children.Content) > 0 || len(h.parents[tag]) == 0 || b.comments[tag] != (comment{}) {
			put(tags, tag, children, b.comments[tag])
		}
	}
	for _, set := range b.tagSets {
		asList, asMap := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}, &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
		labels := asList
		for _, label := range set.labels {
			asList.Content = append(asList.Content, text(label.Tag))
			put(asMap, label.Name, text(label.Tag), comment{})
			if label.Name != label.Tag {
				labels = asMap
			}
		}
		put(tagSets, set.name, labels, set.comment)
	}
	put(root, "version", &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.Itoa(formatVersion)}, comment{above: b.header})
	put(root, "tags", tags, comment{})
	put(root, "tagsets", tagSets, comment{})
	var whole bytes.Buffer
	enc := yaml.NewEncoder(&whole)
	enc.SetIndent(2)
	if err := errors.Join(enc.Encode(root), enc.Close()); err != nil {
		return err
	}
	if whole.Len() > maxFileSize {
		return errors.New("the hierarchy is too large to write: its file may be at most 1 MiB")
	}
	_, err := whole.WriteTo(w)
	return err
}

// MarshalText returns the hierarchy as YAML.
func (h *Hierarchy) MarshalText() ([]byte, error) {
	var buf bytes.Buffer
	err := h.Write(&buf)
	return buf.Bytes(), err
}

// UnmarshalText reads YAML into a zero Hierarchy.
func (h *Hierarchy) UnmarshalText(text []byte) error {
	read, err := Read(bytes.NewReader(text), "hierarchy")
	if err == nil {
		*h = *read
	}
	return err
}
