package plots

import (
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/plots/internal/sheet"
)

// Hierarchy draws the tags with an arrow from each child to its parents.
//
// As declared, it follows Figure 1 of Beryozkin et al. (2019): badges say which
// tag-sets have each tag. Closed, it follows their Figure 4: what the closure
// added is green, a dotted box holds the fine tags, and a column for each
// tag-set shows the fine tags that each label, and its Other, covers.
func Hierarchy(h *hierarchy.Hierarchy, closed bool) *Figure {
	return &Figure{func(p *page) {
		p.title, p.empty = "Tag hierarchy", "The hierarchy has no tags."
		if closed {
			p.title += " after closure"
		}
		if h == nil {
			return
		}
		g := &graph{h: h, closed: closed, s: &sheet.Sheet{}}
		g.choose(p)
		if len(g.tags) > 0 {
			g.draw(p)
		}
	}}
}

const (
	mostTags    = 160
	mostLayers  = 12
	mostTagSets = 16

	rowHeight  = 19
	nodeHeight = 15
)

var addedStyle = sheet.Style{Fill: blend(white, green, 0.2), Stroke: green, Width: 0.8}

// A graph is a hierarchy being drawn.
type graph struct {
	h          *hierarchy.Hierarchy
	closed     bool
	s          *sheet.Sheet
	tags       []string // those shown
	sets       []*hierarchy.TagSet
	duplicates map[string][]string // by the name of a set that is shown: the later ones that equal it
	badges     map[string][]badge  // by tag
}

// choose picks the tags to show. A tag is shown only with all its parents.
func (g *graph) choose(p *page) {
	depth, all := map[string]int{}, 0
	for _, tag := range g.h.Tags() {
		if !g.closed && g.h.Added(tag) {
			continue
		}
		for _, parent := range g.h.Parents(tag) {
			depth[tag] = max(depth[tag], depth[parent]+1)
		}
		all++
		if depth[tag] < mostLayers && len(g.tags) < mostTags {
			g.tags = append(g.tags, tag)
		}
	}
	if len(g.tags) < all {
		p.note("This shows %d of %d tags.", len(g.tags), all)
	}
	g.duplicates = map[string][]string{}
	fine := g.h.FineTags()
	for _, set := range g.h.TagSets() {
		first := slices.IndexFunc(g.sets, func(earlier *hierarchy.TagSet) bool {
			return !slices.ContainsFunc(fine, func(tag string) bool { return earlier.Label(tag) != set.Label(tag) })
		})
		if first < 0 {
			g.sets = append(g.sets, set)
		} else {
			name := g.sets[first].Name()
			g.duplicates[name] = append(g.duplicates[name], set.Name())
		}
	}
	g.sets = capped(p, g.sets, mostTagSets, "distinct tag-sets")
}

// gapAfter returns the room between a layer and the next: more where an edge
// climbs far, so that the edges do not run together.
func gapAfter(layer []*node) float64 {
	climb := 0.0
	for _, n := range layer {
		for _, child := range n.children {
			climb = max(climb, math.Abs(n.y-child.y)*rowHeight)
		}
	}
	return min(max(40, climb/3), 130)
}

func (g *graph) draw(p *page) {
	var key *sheet.Sheet
	if !g.closed {
		key = g.assignBadges()
	}
	layers := layOut(g.tags, g.h.Parents, func(tag string) bool { return len(g.h.Children(tag)) == 0 })
	boxes, left := map[*node]sheet.Box{}, 0.0
	for _, layer := range layers {
		width := 0.0
		for _, n := range layer {
			if !n.waypoint {
				width = max(width, g.nodeWidth(n.tag))
			}
		}
		for _, n := range layer {
			boxes[n] = box(left, n.y*rowHeight, width, nodeHeight)
		}
		left += width + gapAfter(layer)
	}
	for _, added := range []bool{true, false} { // declared edges go over the closure's
		for _, n := range slices.Concat(layers...) {
			g.drawEdges(n, boxes, added)
		}
	}
	for _, n := range slices.Concat(layers...) {
		if !n.waypoint {
			g.drawNode(n.tag, boxes[n])
		}
	}
	p.body = g.s
	p.note("An arrow leads from a tag to its parent.")
	if fine := layers[len(layers)-1]; g.closed && len(fine) > 0 {
		frame := boxes[fine[0]].Union(boxes[fine[len(fine)-1]]).Grown(5)
		g.s.Rect(sheet.Style{Stroke: ink, Width: 0.8, Dashes: []vg.Length{1, 2.2}}, frame)
		g.s.Text(headingFont.Aligned(sheet.Middle), "Fine tags", at(frame.Centre().X, frame.Top-9))
		p.note("The green tags were added by the closure. The dotted box holds the fine tags.")
		for _, set := range g.sets {
			g.drawCover(set, fine, frame.Top-9)
		}
		if len(g.sets) > 0 {
			p.note("A tag-set's column gives its label for each fine tag, or Other if it has none.")
		}
	} else if !g.closed && len(g.sets) > 0 {
		g.s.Place(key, at(0, g.s.Bounds().Bottom+14))
		p.note("Badges name the tag-sets that have a tag.")
	}
	for _, set := range g.sets {
		if duplicates := g.duplicates[set.Name()]; len(duplicates) > 0 {
			p.note("These tag-sets are the same as %s: %s.", set.Name(), strings.Join(duplicates, ", "))
		}
	}
}

// drawEdges draws the edges into n from its added children, or from its declared ones.
func (g *graph) drawEdges(n *node, boxes map[*node]sheet.Box, added bool) {
	const arrow = 6
	line := sheet.Style{Stroke: muted, Width: 0.8}
	if added {
		line.Stroke = green
	}
	tip := at(boxes[n].Right, boxes[n].Centre().Y)
	for _, child := range n.children {
		if g.h.Added(child.tag) != added {
			continue
		}
		from := boxes[child]
		points := []sheet.Point{tip, at(tip.X+arrow, tip.Y), at(from.Left, from.Centre().Y)}
		if child.waypoint {
			points = append(points, at(from.Right, from.Centre().Y))
		}
		g.s.Flow(line, points...)
	}
	if !added && !n.waypoint && len(n.children) > 0 {
		g.s.Polygon(sheet.Style{Fill: muted}, tip, at(tip.X+arrow, tip.Y-2.6), at(tip.X+arrow, tip.Y+2.6))
	}
}

func (g *graph) nodeWidth(tag string) float64 {
	width := labelFont.Width(tag) + 14
	for _, b := range g.badges[tag] {
		width += b.width() + 2
	}
	return width
}

func (g *graph) drawNode(tag string, b sheet.Box) {
	if g.h.Added(tag) {
		g.s.Rect(addedStyle, b)
	} else {
		g.s.Rect(sheet.Style{Fill: white, Stroke: muted, Width: 0.8}, b)
	}
	g.s.Text(labelFont, tag, at(b.Left+6, b.Centre().Y))
	left := b.Right
	for _, badge := range slices.Backward(g.badges[tag]) {
		left -= badge.width() + 2
		badge.draw(g.s, at(left, b.Centre().Y))
	}
}

// drawCover adds a column with a tag-set's label beside each fine tag.
// Neighbours with one label share a cell.
func (g *graph) drawCover(set *hierarchy.TagSet, fine []*node, headingY float64) {
	font, heading := labelFont.Within(130).Aligned(sheet.Middle), headingFont.Within(130).Aligned(sheet.Middle)
	labels := make([]string, len(fine))
	for i, n := range fine {
		labels[i] = set.Label(n.tag)
	}
	left, width := g.s.Bounds().Right+6, max(font.Width(labels...), font.Width("Other"), heading.Width(set.Name()))+14
	g.s.Text(heading, set.Name(), at(left+width/2, headingY))
	for first := 0; first < len(fine); {
		last := first
		for last+1 < len(fine) && labels[last+1] == labels[first] {
			last++
		}
		label := labels[first]
		cell := box(left, fine[first].y*rowHeight, width, (fine[last].y-fine[first].y)*rowHeight+nodeHeight)
		if label == hierarchy.Other {
			label = "Other"
			g.s.Rect(addedStyle, cell)
		} else {
			g.s.Rect(sheet.Style{Fill: white, Stroke: muted, Width: 0.8}, cell)
			g.s.Rect(sheet.Style{Fill: Color(label)}, box(left+0.4, cell.Top+0.4, 3, cell.Height()-0.8))
		}
		g.s.Text(font, label, cell.Centre())
		first = last + 1
	}
}

// A badge stands for a tag-set, by its name if all are short and else by a number.
type badge struct {
	text  string
	color color.RGBA
}

func (b badge) width() float64 { return valueFont.Width(b.text) + 6 }

func (b badge) draw(s *sheet.Sheet, left sheet.Point) {
	plate := box(left.X, left.Y-5.5, b.width(), 11)
	s.Rect(sheet.Style{Fill: b.color}, plate)
	s.Text(valueFont.Aligned(sheet.Middle).In(legibleOn(b.color)), b.text, plate.Centre())
}

// assignBadges gives each tag the badges of its tag-sets, and returns their key.
func (g *graph) assignBadges() *sheet.Sheet {
	g.badges = map[string][]badge{}
	key, top := &sheet.Sheet{}, 0.0
	numbered := slices.ContainsFunc(g.sets, func(set *hierarchy.TagSet) bool { return valueFont.Width(set.Name()) > 16 })
	for i, set := range g.sets {
		b, lead := badge{set.Name(), palette[i%len(palette)]}, ""
		if numbered {
			b.text, lead = strconv.Itoa(i+1), set.Name()+": "
		}
		var labels []string
		for _, label := range set.Labels() {
			tags := g.marked(set, label)
			for _, tag := range tags {
				g.badges[tag] = append(g.badges[tag], b)
			}
			if len(tags) > 0 && !slices.Equal(tags, []string{label}) {
				label += " = " + strings.Join(tags, " + ")
			}
			labels = append(labels, label)
		}
		b.draw(key, at(0, top+noteFont.Height()/2))
		top = key.Place(paragraph(noteFont.In(ink), lead+strings.Join(labels, ", "), 400), at(26, top)).Bottom
		top = max(top, key.Bounds().Bottom) + 4
	}
	return key
}

// marked returns the tags that a label stands for. That is one tag, unless the
// label merges several that make up only a part of what lies above them.
func (g *graph) marked(set *hierarchy.TagSet, label string) []string {
	tag := set.Tag(label)
	if g.h.Has(tag) && !slices.ContainsFunc(g.h.Fine(tag), func(fine string) bool { return set.Label(fine) == hierarchy.Other }) {
		return []string{tag}
	}
	whole := func(tag string) bool {
		return !slices.ContainsFunc(g.h.Fine(tag), func(fine string) bool { return set.Label(fine) != label })
	}
	return slices.DeleteFunc(slices.Clone(g.tags), func(tag string) bool {
		return !whole(tag) || slices.ContainsFunc(g.h.Parents(tag), whole)
	})
}
