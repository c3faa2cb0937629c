package format

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/tagloom/tagloom/data"
)

// text reads a document given as a text and offsets.
func (r *jsonReader) text(rec record, key string) error {
	in := r.in
	spans := spanReader{in: in}
	found, err := spans.readRecord(rec)
	short := rec["annotationid"] != nil // Label Studio's JSON-MIN, or its CSV
	switch {
	case err != nil:
		return err
	case short && rec.scalar("annotationid") == "" && !found && !in.streaming:
		in.note(in.line, notAnnotated)
		return nil
	case !found && !short:
		in.note(in.line, `records with no list of "entities", "spans", "ents" or "label", read as having none`)
	}
	v := r.version(rec, rec.scalar(key))
	v.entities, v.tokens, v.whole = spans.entities, givenTokens(rec), short
	if hasOwnTokens(rec) {
		return r.own(rec, &v.annotation)
	}
	if name := rec.scalar("annotatorid", "sessionid", "annotator"); name != "" {
		v.names = []string{name, rec.scalar("sessionid")}
	} else if len(v.entities) == 0 { // doccano writes every text into the file of every annotator
		v.standing = untouched
	}
	users := slices.Compact(slices.Sorted(slices.Values(spans.users)))
	if len(users) > mostAnnotations {
		return in.errorf("the record passes the limit of %d annotations", mostAnnotations)
	} else if len(users) == 0 || users[0] == "" {
		return r.offer(v)
	}
	for _, user := range users {
		v.names, v.entities = []string{user}, nil
		for i, e := range spans.entities {
			if spans.users[i] == user {
				v.entities = append(v.entities, e)
			}
		}
		if err := r.offer(v); err != nil || in.streaming {
			return err
		}
	}
	return nil
}

// version returns a record's text, without entities, as by the annotator that its file is named after.
func (r *jsonReader) version(rec record, text string) version {
	id := rec.scalar("id", "documentid", "docid")
	if unitNamed(rec.scalar("offsets")) != nil { // it has been through doccano, which adds its own id
		id = cmp.Or(rec.scalar("docid"), id)
	}
	v := version{names: []string{r.in.file.ID()}}
	v.annotation = annotation{id: id, domain: domainOf(id), text: text, unit: unitNamed(rec.scalar("offsets")), mayIncludeEnds: true}
	if rec["domain"] != nil {
		v.domain = rec.scalar("domain")
	}
	v.id = cmp.Or(id, fmt.Sprintf("%s_%d", r.in.file.ID(), r.records))
	v.key = cmp.Or(rec.scalar("inputhash"), v.id)
	return v
}

func (r *jsonReader) offer(v version) error {
	r.last = Piece{}
	if err := r.b.end(); err != nil {
		return err
	}
	return r.in.offer(v)
}

// own reads a line that writeJSON wrote: a document, a piece of one, or a loose sentence.
func (r *jsonReader) own(rec record, a *annotation) error {
	d, err := r.in.document(a)
	if err != nil {
		return err
	}
	if rec.scalar("loose") == "true" {
		if err := r.follow("", rec.scalar("id"), rec.scalar("domain")); err != nil {
			return err
		}
		r.b.piece.Raw = rec.scalar("raw") == "true"
		for _, s := range d.Sentences {
			if err := r.b.addSentence(s); err != nil {
				return err
			}
		}
		return nil
	}
	if err := r.b.end(); err != nil {
		return err
	}
	// The first release wrote no such key.
	d.Raw = rec.scalar("raw") == "true" || rec["raw"] == nil && data.WereRaw(d)
	p := Piece{Document: d}
	if r.last.Offset > 0 && rec.scalar("offset") == fmt.Sprint(r.last.Offset) && rec.scalar("id") == r.last.ID {
		p.Offset, p.Continues = r.last.Offset, true
	}
	r.last.ID, r.last.Offset = rec.scalar("id"), p.Offset+utf8.RuneCountInString(d.Text)
	return r.in.emit(p)
}
