package codec

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/internal/message"
)

// A Version is what one annotator made of a text. Others of the same text may follow, in any file.
type Version struct {
	annotation
	key      string   // with the text, it says which versions belong together
	names    []string // of the annotator, the usual one first
	rank     rank
	layers   []layer // of a project, one of which gives the entities once all files are read
	complete bool    // further rows of its annotator are other attempts, and not more of this one

	in   *Source
	line int
}

// A rank says which version of a text is read when no annotator is asked for.
type rank int

const (
	absent    rank = iota - 3 // a task that nobody annotated; only its text is of use
	suggested                 // by a program, and so read only on request
	untouched                 // in a file of one annotator, who may not have come to it
	annotated
	curated // or marked as ground truth
)

// offer sends the versions that one record has of a text.
func (in *Source) offer(versions ...Version) {
	for i := range versions {
		versions[i].in, versions[i].line = in, in.Line
	}
	in.send(Item{Versions: versions})
}

func (v *Version) piece() (Piece, error) {
	v.in.Line = v.line
	d, err := v.in.document(&v.annotation)
	return v.in.complete(Piece{Document: d}), err
}

// Choose yields one document for each text, given the versions of all files. Options.Annotator says whose is read.
func (r *Reader) Choose(all []Version) iter.Seq2[Piece, error] {
	return func(yield func(Piece, error) bool) {
		texts := byText(all)
		wanted, names, err := r.annotator(all)
		if err := cmp.Or(err, r.chooseLayer(all)); err != nil {
			yield(Piece{}, err)
			return
		}
		for i := range all { // a later text may show the unit of an earlier one's offsets
			if v := &all[i]; v.in.unit == nil && strings.ContainsFunc(v.text, func(r rune) bool { return r > 0xffff }) && !v.tooDeep() {
				v.in.byWords(&v.annotation)
			}
		}
		for _, versions := range texts {
			if v := r.chooseVersion(versions, wanted, names); v != nil {
				p, err := v.piece()
				if !yield(p, cmp.Or(err, r.ctx.Err())) {
					return
				}
			}
		}
	}
}

// byText groups the versions that someone made, in the order of each text's first.
func byText(all []Version) (texts [][]*Version) {
	places := map[[2]string]int{}
	for i := range all {
		v := &all[i]
		if v.rank == absent {
			v.in.note(v.line, "tasks left out because nobody annotated them")
			continue
		}
		at, seen := places[[2]string{v.key, v.text}]
		if !seen {
			at, places[[2]string{v.key, v.text}], texts = len(texts), len(texts), append(texts, nil)
		}
		texts[at] = append(texts[at], v)
	}
	return texts
}

// annotator returns the name that Options.Annotator stands for, and the first few that it could be.
func (r *Reader) annotator(versions []Version) (wanted, all string, err error) {
	const mostListed = 10
	wanted = r.Options.Annotator
	var names []string
	found := wanted == ""
	for _, v := range versions {
		if v.rank == absent || v.rank == suggested && r.Options.NoPredictions {
			continue
		}
		found = found || slices.Contains(v.names, wanted)
		if len(names) < mostListed && !slices.Contains(names, v.names[0]) {
			names = append(names, v.names[0])
		}
	}
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = quote(name)
	}
	all = strings.Join(quoted, ", ")
	switch place, _ := strconv.Atoi(wanted); {
	case found:
		return wanted, all, nil
	case len(names) == 0:
		return "", "", message.Errorf("%s is %s, but these files name no annotators", message.Annotator, quote(wanted))
	case place < 1 || place > len(names):
		return "", "", message.Errorf("%s is %s, but the annotators are %s", message.Annotator, quote(wanted), all)
	default:
		versions[0].in.note(0, fmt.Sprintf("annotators chosen by their place: %d is %s", place, quoted[place-1]))
		return names[place-1], all, nil
	}
}

// chooseVersion returns the version of a text that is to be read, or nil.
func (r *Reader) chooseVersion(versions []*Version, wanted, all string) *Version {
	var best *Version
	for _, v := range versions {
		eligible := wanted != "" && slices.Contains(v.names, wanted) || wanted == "" && v.rank != suggested
		if eligible && (best == nil || v.rank > best.rank) {
			best = v
		}
	}
	note := func(format string, args ...any) { versions[0].in.notef(versions[0].line, format, args...) }
	switch {
	case best == nil && wanted != "":
		note("texts left out because the chosen annotator did not annotate them")
		return nil
	case best == nil && r.Options.NoPredictions:
		note("tasks left out because they have only predictions")
		return nil
	case best == nil:
		note("tasks left out because they have only predictions (%s predictions reads those)", message.Annotator)
		return nil
	}
	others := false
	for _, v := range versions {
		switch {
		case v == best || v.rank == suggested:
		case v.names[0] == best.names[0] && !v.complete:
			v.in.note(v.line, "rows about a text that another row has, read as one document")
			best.entities = append(best.entities, v.entities...)
		default:
			others = true
		}
	}
	if others && wanted == "" {
		note("texts with several annotations, read by the one that was settled on or else the first (%s chooses among %s)",
			message.Annotator, all)
	}
	return best
}
