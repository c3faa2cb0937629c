package plots

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/count"
	"github.com/tagloom/tagloom/nerlib"
)

// F1 draws each model's F1: overall, with its bootstrap interval, and then by
// tag, with the spread over seeds where there is one.
func F1(c *nerlib.Comparison) *Figure {
	return &Figure{func(p *page) {
		p.title, p.empty = "F1", "There is no model to compare."
		if c == nil {
			return
		}
		p.title = phrase("F1", "on", c.Corpus)
		p.about(c.About)
		if c.Match != "" {
			p.facts = append(p.facts, string(c.Match)+" matching")
		}
		if len(c.Models) > 0 {
			drawF1(p, c)
		}
	}}
}

func drawF1(p *page, c *nerlib.Comparison) {
	models := capped(p, c.Models, mostSeries, "models")
	tags := capped(p, c.Tags, mostBars, "tags, the most frequent")
	groups := []barGroup{{label: "Overall", lead: true}}
	for _, tag := range tags {
		groups = append(groups, barGroup{label: fmt.Sprintf("%s (%d)", tag, c.Gold[tag])})
	}
	var names []string
	for _, m := range models {
		names = append(names, m.Model)
	}
	seeded := 0
	for i, fill := range fills(names) {
		m := models[i]
		p.key(withSeeds(m.Model, m.Seeds), fill)
		overall := percentBar(m.F1, m.Interval.Low, m.Interval.High, fill)
		if m.Seeds > 1 {
			seeded++
			overall.text += fmt.Sprintf(" ± %.1f", 100*m.Spread)
		}
		groups[0].bars = append(groups[0].bars, overall)
		for k, tag := range tags {
			var b bar
			if e, ok := m.Tags[tag]; ok {
				b = percentBar(e.F1, e.F1-e.Spread, e.F1+e.Spread, fill)
			}
			groups[k+1].bars = append(groups[k+1].bars, b)
		}
	}
	p.add(barChart(groups, percentAxis("F1"))...)
	p.note("The overall error bars show a 95%% bootstrap interval over %d %s.", c.Units, cmp.Or(c.Unit, "documents"))
	if seeded > 0 {
		p.note("The tags' error bars and ± show one standard deviation over seeds.")
	}
	if seeded < len(models) {
		p.note("The variance between seeds is not shown for a model with one seed.")
	}
	if len(tags) == 0 {
		p.note("There are no tags to score, because there are no gold or predicted entities.")
	} else {
		p.note("The number after a tag is its count of gold entities.")
	}
}

// Collisions draws on how many tokens the heads predict each pair of tags, with a
// series for each result.
func Collisions(results ...*nerlib.Collisions) *Figure {
	return &Figure{func(p *page) {
		p.title, p.empty = "Collisions", "There is no model to count collisions of."
		if results := present(results); len(results) > 0 {
			drawCollisions(p, capped(p, results, mostSeries, "models"))
		}
	}}
}

func drawCollisions(p *page, results []*nerlib.Collisions) {
	oneCorpus := !slices.ContainsFunc(results, func(r *nerlib.Collisions) bool { return r.Corpus != results[0].Corpus })
	if oneCorpus {
		p.title = phrase(p.title, "on", results[0].Corpus)
	}
	var series []*nerlib.Collisions
	var models, names []string
	totals, pairs := map[string]int{}, map[string]nerlib.CollisionPair{}
	for _, r := range results {
		p.about(r.About)
		name := cmp.Or(r.Model, "The model")
		if !oneCorpus {
			name = phrase(name, "on", r.Corpus)
		}
		switch {
		case len(r.Pairs) > 0:
			series, models, names = append(series, r), append(models, r.Model), append(names, name)
		case r.Heads == 1:
			p.note("%s has one head, so it cannot collide.", name)
		default:
			p.note("%s has no collisions: its heads never predict different tags.", name)
		}
		for _, pair := range r.Pairs {
			totals[pairKey(pair)] += pair.Count
			pairs[pairKey(pair)] = pair
		}
	}
	if len(series) == 0 {
		p.empty = "There are no collisions."
		return
	}
	var groups []barGroup
	keys := capped(p, count.Ranked(totals), mostBars/2, "pairs, the most frequent")
	for _, key := range keys {
		groups = append(groups, barGroup{label: pairLabel(p, pairs[key])})
	}
	most := 0
	for i, fill := range fills(models) {
		p.key(fmt.Sprintf("%s (%d in all)", names[i], series[i].Total), fill)
		counts := map[string]int{}
		for _, pair := range series[i].Pairs {
			counts[pairKey(pair)] += pair.Count
		}
		for k, key := range keys {
			groups[k].bars, most = append(groups[k].bars, countBar(counts[key], fill)), max(most, counts[key])
		}
	}
	p.add(barChart(groups, countAxis("Tokens predicted as both tags", most))...)
}

func pairKey(pair nerlib.CollisionPair) string { return pair.A + "\x00" + pair.B }

// pairLabel shortens each tag of a long pair by itself, so that both still show.
func pairLabel(p *page, pair nerlib.CollisionPair) string {
	const room = 198
	fit := func(tag, other string) string {
		shown, shortened := labelFont.Within(max(room/2, room-labelFont.Width(other))).Fit(tag)
		p.shortened = p.shortened || shortened
		return shown
	}
	return fit(pair.A, pair.B) + " / " + fit(pair.B, pair.A)
}

// Tags draws how many entities have each tag, with a panel for each corpus.
func Tags(stats ...*data.Stats) *Figure {
	return &Figure{func(p *page) {
		p.title, p.empty = "Entities by tag", "There is no corpus to count."
		for _, corpus := range capped(p, present(stats), mostSeries, "corpora") {
			p.synthetic = p.synthetic || corpus.Synthetic
			p.add(tagsChart(p, corpus)...)
		}
		if len(p.charts) > 1 {
			p.note("Each corpus has its own scale.")
		}
	}}
}

func tagsChart(p *page, corpus *data.Stats) []panel {
	var groups []barGroup
	most := 0
	for _, tag := range capped(p, count.Ranked(corpus.Tags), mostBars, phrase("tags", "of", corpus.Name)+", the most frequent") {
		groups = append(groups, barGroup{label: tag, bars: []bar{countBar(corpus.Tags[tag], fill{color: Color(tag)})}})
		most = max(most, corpus.Tags[tag])
	}
	if len(groups) == 0 {
		groups = []barGroup{{bars: []bar{{text: "This corpus has no entities."}}}}
	}
	columns := barChart(groups, countAxis("Entities", most))
	columns[0].Title.Text = corpus.Name
	if corpus.Synthetic {
		columns[0].Title.Text += " (synthetic)"
	}
	return columns
}

func percentBar(share, low, high float64, f fill) bar {
	return bar{value: 100 * share, text: fmt.Sprintf("%.1f", 100*share), fill: f, whisker: [2]float64{100 * low, 100 * high}}
}

func countBar(count int, f fill) bar {
	return bar{value: float64(count), text: strconv.Itoa(count), fill: f}
}
