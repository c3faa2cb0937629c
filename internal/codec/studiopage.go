package codec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// A studioPage is a text as Label Studio shows it. If it is HTML or a dialogue, its regions count from the start of a node or a turn.
type studioPage struct {
	text  string
	nodes []pageNode // in order; nil for plain text
}

// A pageNode is a text node of HTML, or a turn of a dialogue.
type pageNode struct {
	path       string // its XPath, or its number
	start, end int    // bytes of the page's text
	hidden     string // the text of a script or a style, which only counts towards offsets
}

// turnsOf returns the texts of a dialogue, or nil if the value is none.
func turnsOf(value json.RawMessage) (texts []string) {
	var turns []record
	if firstIn(value) != '{' || json.Unmarshal(value, &turns) != nil {
		return nil
	}
	for _, turn := range turns {
		key, _ := turn.first(`"`, textKeys...)
		if key == "" {
			return nil
		}
		texts = append(texts, turn.scalar(key))
	}
	return texts
}

// pageOf returns one of a task's texts. It is HTML if a region of this task or of an earlier one has an XPath.
func (r *jsonReader) pageOf(value json.RawMessage, regions []map[string][]json.RawMessage) *studioPage {
	if turns := turnsOf(value); turns != nil {
		page, at := &studioPage{text: strings.Join(turns, "\n\n")}, 0
		for i, turn := range turns {
			page.nodes, at = append(page.nodes, pageNode{path: strconv.Itoa(i), start: at, end: at + len(turn)}), at+len(turn)+len("\n\n")
		}
		return page
	}
	for _, byText := range regions {
		for _, values := range byText {
			r.markup = r.markup || slices.ContainsFunc(values, func(v json.RawMessage) bool { return bytes.Contains(v, []byte(`"startOffset"`)) })
		}
	}
	text := scalarOf(value)
	if !r.markup && (!strings.Contains(text, "</") || !strings.Contains(r.in.Head, `"hypertextlabels"`)) {
		return &studioPage{text: text}
	}
	page := &studioPage{nodes: []pageNode{}}
	var shown strings.Builder
	if root, err := html.Parse(strings.NewReader(text)); err == nil { // it fails only on a depth that no page has
		for node := range root.Descendants() {
			if node.Type == html.ElementNode && node.Data == "body" {
				page.walk(node, "", &shown)
			}
		}
	}
	page.text = shown.String()
	return page
}

var inlineElements = strings.Fields("a abbr b bdi cite code em font i mark q s small span strong sub sup time u var")

// walk adds the text below an element, with a line break around each block.
func (p *studioPage) walk(element *html.Node, path string, shown *strings.Builder) {
	seen := map[string]int{}
	for node := range element.ChildNodes() {
		switch node.Type {
		case html.TextNode:
			seen["text()"]++
			n := pageNode{path: fmt.Sprintf("%s/text()[%d]", path, seen["text()"]), start: shown.Len()}
			if element.Data == "script" || element.Data == "style" {
				n.hidden = node.Data
			} else {
				shown.WriteString(node.Data)
			}
			n.end = shown.Len()
			p.nodes = append(p.nodes, n)
		case html.ElementNode:
			seen[node.Data]++
			breakLine := func() {
				if shown.Len() > 0 && !strings.HasSuffix(shown.String(), "\n") && !slices.Contains(inlineElements, node.Data) {
					shown.WriteByte('\n')
				}
			}
			breakLine()
			if node.Data == "br" { // which counts as one character
				p.nodes = append(p.nodes, pageNode{start: shown.Len(), end: shown.Len(), hidden: "\n"})
			}
			p.walk(node, fmt.Sprintf("%s/%s[%d]", path, node.Data, seen[node.Data]), shown)
			breakLine()
		default:
		}
	}
}

// at returns the byte that an offset stands for, counted from the start of the node that has a path, or of the first. It is -1 if none.
func (p *studioPage) at(path string, offset int, u *unit, isEnd bool) int {
	first := 0
	if path != "" {
		path = strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(path), "/html[1]"), "/body[1]")
		first = slices.IndexFunc(p.nodes, func(n pageNode) bool { return n.path == path })
		if first < 0 {
			return -1
		}
	}
	for _, n := range p.nodes[first:] {
		own := p.text[n.start:n.end]
		if length := u.count(own) + u.count(n.hidden); offset > length || offset == length && !isEnd && path == "" {
			offset -= length
		} else if at, ok := (counting{unit: u}).byteOffsets(own, []int{offset})[offset]; ok {
			return n.start + at
		} else {
			break
		}
	}
	return -1
}

// locate returns a region with its start and end in bytes of the page's text. One of plain text stays as it is.
func (p *studioPage) locate(in *Source, value json.RawMessage) (json.RawMessage, error) {
	if p.nodes == nil {
		return value, nil
	}
	region, err := parse[record](in, "value", value)
	if err != nil {
		return nil, err
	}
	var global record
	_ = json.Unmarshal(region["globaloffsets"], &global) // older versions have none
	for _, u := range []*unit{utf16Units, codePoints} {
		for _, way := range []struct {
			offsets          record
			start, end       string
			fromPath, toPath string
		}{{region, "startoffset", "endoffset", region.scalar("start"), region.scalar("end")}, {global, "start", "end", "", ""}} {
			from, hasFrom := way.offsets.offset(way.start)
			to, hasTo := way.offsets.offset(way.end)
			start, end := p.at(way.fromPath, from, u, false), p.at(way.toPath, to, u, true)
			said := region.scalar("text")
			if !hasFrom || !hasTo || start < 0 || end < start || said != "" && !repeats(said, p.text[start:end]) {
				continue
			}
			_, labels := region.first("[", regionTypes...)
			return fmt.Appendf(nil, `{"start":%d,"end":%d,"labels":%s}`, start, end, cmp.Or(string(labels), "[]")), nil
		}
	}
	return nil, in.Errorf("the region %s is not at its place, %s, in the task's text",
		quote(region.scalar("text")), quote(region.scalar("start")))
}
