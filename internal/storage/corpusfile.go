package storage

import (
	"bufio"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/dataset"
)

// corpusVersion is the format version of corpus files. Version 1 had no partial labels, and version 2 no nested entities.
const corpusVersion = 3

// A corpus file is lines of JSON: a header, each document, and a checksum of all that.
type corpusHeader struct {
	Format int         `json:"format"`
	Scheme data.Scheme `json:"scheme"`
	Stats  *data.Stats `json:"stats"`
	Lines  int         `json:"lines"` // of documents

	Origins origins `json:"origins,omitempty"`
}

type storedDocument struct {
	ID        string           `json:"id,omitempty"`
	Domain    string           `json:"domain,omitempty"`
	Split     data.Split       `json:"split,omitempty"`
	Loose     bool             `json:"loose,omitempty"`
	Raw       bool             `json:"raw,omitzero"`
	Text      string           `json:"text"`
	Sentences []storedSentence `json:"sentences"`
}

type storedSentence struct {
	Start   int         `json:"start"` // bytes of the document's text
	End     int         `json:"end"`
	Tokens  []int       `json:"tokens"` // for each, the bytes before it since the last, and its length
	Spans   []data.Span `json:"spans,omitempty"`
	Partial []data.Span `json:"partial,omitempty"`
	POS     []string    `json:"pos,omitempty"`

	Nested        []data.Span          `json:"nested,omitempty"`
	Discontinuous []data.Discontinuous `json:"discontinuous,omitempty"`
}

type corpusFooter struct {
	CRC32 uint32 `json:"crc32"`
}

func decodeHeader(line []byte) (header corpusHeader, err error) {
	if err = decodeUpTo(corpusVersion, line, &header); err == nil && header.Stats == nil {
		err = errDamaged
	}
	return header, err
}

func (w *Workspace) writeCorpus(c *data.Corpus, from origins) error {
	return w.write(w.path(Corpus, c.Name), func(out io.Writer) error {
		sum := crc32.NewIEEE()
		enc := json.NewEncoder(io.MultiWriter(out, sum))
		enc.SetEscapeHTML(false)
		if err := enc.Encode(corpusHeader{corpusVersion, c.Scheme, c.Stats(), len(c.Documents), from}); err != nil {
			return err
		}
		for i, d := range c.Documents {
			stored := toStored(d)
			back, valid := stored.document()
			if !valid || !utf8.ValidString(d.Text) ||
				!slices.EqualFunc(back.Sentences, d.Sentences, func(a, b data.Sentence) bool { return a.Text == b.Text }) {
				return fmt.Errorf("corpus %s: document %d is not UTF-8, or has sentences, tokens or spans out of order or out of place", c.Name, i)
			}
			if err := enc.Encode(stored); err != nil {
				return err
			}
		}
		return enc.Encode(corpusFooter{sum.Sum32()})
	})
}

func readCorpus(r io.Reader, name string) (*data.Corpus, origins, error) {
	in, sum := bufio.NewReaderSize(r, 1<<16), crc32.NewIEEE()
	next := func() []byte {
		line, _ := in.ReadBytes('\n') // a short line does not decode
		sum.Write(line)
		return line
	}
	header, err := decodeHeader(next())
	if err != nil {
		return nil, nil, err
	}
	c := &data.Corpus{Name: name, Scheme: header.Scheme, Synthetic: header.Stats.Synthetic}
	for range header.Lines {
		var stored storedDocument
		err := json.Unmarshal(next(), &stored)
		d, valid := stored.document()
		if err != nil || !valid {
			return nil, nil, errDamaged
		}
		c.Documents = append(c.Documents, d)
	}
	var footer corpusFooter
	if want := sum.Sum32(); json.Unmarshal(next(), &footer) != nil || footer.CRC32 != want {
		return nil, nil, errDamaged
	}
	if header.Format == 1 {
		migrateRaw(c)
	}
	return c, header.Origins, nil
}

func toStored(d data.Document) storedDocument {
	stored := storedDocument{d.ID, d.Domain, d.Split, d.Loose, d.Raw, d.Text, make([]storedSentence, len(d.Sentences))}
	for i, s := range d.Sentences {
		tokens, at := make([]int, 0, 2*len(s.Tokens)), 0
		for _, t := range s.Tokens {
			tokens, at = append(tokens, t.Start-at, t.End-t.Start), t.End
		}
		stored.Sentences[i] = storedSentence{s.Offset, s.Offset + len(s.Text), tokens, s.Spans, s.Partial, s.POS, s.Nested, s.Discontinuous}
	}
	return stored
}

// document converts a stored document back, and reports whether its offsets are in order and in range.
func (stored storedDocument) document() (d data.Document, valid bool) {
	d = data.Document{ID: stored.ID, Domain: stored.Domain, Split: stored.Split, Loose: stored.Loose, Raw: stored.Raw, Text: stored.Text}
	end := 0
	for _, s := range stored.Sentences {
		if s.Start < end || s.End < s.Start || s.End > len(d.Text) || s.POS != nil && len(s.POS) != len(s.Tokens)/2 {
			return d, false
		}
		end = s.End
		sentence := data.Sentence{Text: d.Text[s.Start:s.End], Offset: s.Start, Tokens: make([]data.Token, len(s.Tokens)/2), Spans: s.Spans,
			Partial: s.Partial, POS: s.POS, Nested: s.Nested, Discontinuous: s.Discontinuous}
		at := 0
		for t := range sentence.Tokens {
			gap, length := s.Tokens[2*t], s.Tokens[2*t+1]
			if gap < 0 || length < 0 || gap > len(sentence.Text) || length > len(sentence.Text)-at-gap {
				return d, false
			}
			sentence.Tokens[t], at = data.Token{Start: at + gap, End: at + gap + length}, at+gap+length
		}
		if slices.ContainsFunc(s.Partial, func(span data.Span) bool { return span.Label == "" }) {
			return d, false
		}
		if dataset.CheckSpans(&sentence) != nil {
			return d, false
		}
		d.Sentences = append(d.Sentences, sentence)
	}
	return d, true
}
