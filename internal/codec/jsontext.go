package codec

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"
)

// text reads a document given as a text and offsets.
func (r *jsonReader) text(rec record, key string) error {
	in := r.in
	if versions, err := r.annotators(rec, key); err != nil {
		return err
	} else if versions != nil {
		return r.offer(versions...)
	}
	spans := spanReader{in: in}
	found, err := spans.readRecord(rec)
	short := rec["annotationid"] != nil // Label Studio's JSON-MIN, or its CSV
	if err != nil {
		return err
	}
	if !found && !short {
		in.note(in.Line, `records with no list of "entities", "spans", "ents" or "label", read as having none`)
	}
	v := r.version(rec, rec.scalar(key))
	v.entities, v.tokens, v.complete = spans.entities, givenTokens(rec), short
	if short && rec.scalar("annotationid") == "" && !found {
		v.rank = absent
		return r.offer(v)
	}
	if hasOwnTokens(rec) {
		return r.own(rec, &v.annotation)
	}
	if spans.pieces || rec["offsets"] == nil && slices.ContainsFunc(v.entities, isPiece) && insideTag.MatchString(in.Head) {
		v.entities = in.joinPieces(v.text, v.entities)
		return r.offer(v)
	}
	if spans.suggested {
		v.names, v.rank = []string{"predictions"}, suggested
		return r.offer(v)
	}
	if name := rec.scalar("annotatorid", "sessionid", "annotator"); name != "" {
		v.names = []string{name, rec.scalar("sessionid")}
	} else if len(v.entities) == 0 { // doccano writes every text into the file of every annotator
		v.rank = untouched
	}
	users := slices.Compact(slices.Sorted(slices.Values(spans.users)))
	if len(users) > mostAnnotations {
		return in.Errorf("the record passes the limit of %d annotations", mostAnnotations)
	} else if len(users) == 0 || users[0] == "" {
		return r.offer(v)
	}
	var versions []Version
	for _, user := range users {
		v.names, v.entities = []string{user}, nil
		for i, e := range spans.entities {
			if spans.users[i] == user {
				v.entities = append(v.entities, e)
			}
		}
		versions = append(versions, v)
	}
	return r.offer(versions...)
}

// version returns a record's text, without entities, as by the annotator that its file is named after.
func (r *jsonReader) version(rec record, text string) Version {
	id := rec.scalar("id", "documentid", "docid")
	if unitNamed(rec.scalar("offsets")) != nil { // it has been through doccano, which adds its own id
		id = cmp.Or(rec.scalar("docid"), id)
	}
	v := Version{names: []string{r.in.file.ID()}}
	v.annotation = annotation{id: id, domain: domainOf(id), text: text, unit: unitNamed(rec.scalar("offsets")), mayIncludeEnds: true}
	if rec["domain"] != nil {
		v.domain = rec.scalar("domain")
	}
	v.id = cmp.Or(id, fmt.Sprintf("%s_%d", r.in.file.ID(), r.records))
	v.key = cmp.Or(rec.scalar("inputhash"), v.id)
	return v
}

func (r *jsonReader) offer(versions ...Version) error {
	r.last = Piece{}
	r.b.end()
	r.in.offer(versions...)
	return r.in.interrupted()
}

// own reads a line that writeJSON wrote: a document, a piece of one, or a loose sentence.
func (r *jsonReader) own(rec record, a *annotation) error {
	d, err := r.in.document(a)
	if err != nil {
		return err
	}
	r.in.Synthetic = r.in.Synthetic || rec.scalar("synthetic") == "true"
	if rec.scalar("loose") == "true" {
		r.follow("", rec.scalar("id"), rec.scalar("domain"))
		r.b.piece.Raw = rec.scalar("raw") == "true"
		for _, s := range d.Sentences {
			r.b.addSentence(s)
		}
		return nil
	}
	r.b.end()
	d.Raw = rec.scalar("raw") == "true"
	p := Piece{Document: d}
	if r.last.Offset > 0 && rec.scalar("offset") == fmt.Sprint(r.last.Offset) && rec.scalar("id") == r.last.ID {
		p.Offset, p.Continues = r.last.Offset, true
	}
	r.last.ID, r.last.Offset = rec.scalar("id"), p.Offset+utf8.RuneCountInString(d.Text)
	r.in.emit(p)
	return nil
}
