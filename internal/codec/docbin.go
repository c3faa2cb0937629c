package codec

import (
	"cmp"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tinylib/msgp/msgp"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/partial"
	"github.com/tagloom/tagloom/internal/text"
)

// The values of spaCy's attribute ENT_IOB.
const spacyMissing, spacyInside, spacyOutside, spacyBegins = 0, 1, 2, 3

// A docBin is the content of a .spacy file, which is MessagePack inside zlib.
type docBin struct {
	attributes []uint64
	tokens     []byte // [token][attribute], each a little-endian uint64
	spaces     []byte // [token], 1 if a space follows
	lengths    []byte // [document], in tokens, each a little-endian int32
	groups     [][]byte
	strings    map[uint64]string
}

func isDocBin(in *Source) bool { return in.Deflated != nil }

func readDocBin(in *Source) error {
	if in.Deflated == nil {
		return in.Errorf("this is not a DocBin of spaCy")
	}
	limit := min(files.MostBytes, in.file.MostUnpacked())
	var content []byte
	inflated, err := zlib.NewReader(in.Deflated)
	if err == nil {
		content, err = io.ReadAll(io.LimitReader(inflated, limit+1))
	}
	if int64(len(content)) > limit {
		return files.TooMuchUnpacked(in.file.Name)
	}
	if err := in.charge(in.file, len(content)); err != nil {
		return err
	}
	bin := &docBin{strings: map[uint64]string{0: ""}}
	if err := cmp.Or(err, bin.unpack(content)); err != nil {
		return in.Errorf("the DocBin is damaged: %s", quote(err.Error()))
	}
	for n, first := 0, 0; n < len(bin.lengths)/4; n++ {
		end := first + int(binary.LittleEndian.Uint32(bin.lengths[4*n:]))
		a, err := bin.annotation(in, n, first, end)
		if err == nil {
			err = in.emitAnnotation(a)
		}
		if err != nil {
			return err
		}
		first = end
	}
	return nil
}

// eachPacked calls do with what follows the header of an array, or of a map, once for each of its items. do returns what it left.
func eachPacked(b []byte, do func([]byte) ([]byte, error)) ([]byte, error) {
	header := msgp.ReadArrayHeaderBytes
	if msgp.NextType(b) == msgp.MapType {
		header = msgp.ReadMapHeaderBytes
	}
	n, b, err := header(b)
	for ; n > 0 && err == nil; n-- {
		b, err = do(b)
	}
	return b, err
}

// eachField is eachPacked for a map whose keys are strings.
func eachField(b []byte, do func(key string, value []byte) ([]byte, error)) error {
	_, err := eachPacked(b, func(b []byte) ([]byte, error) {
		key, b, err := msgp.ReadMapKeyZC(b)
		if err != nil {
			return nil, err
		}
		return do(string(key), b)
	})
	return err
}

func (bin *docBin) unpack(content []byte) error {
	blobs := map[string]*[]byte{"tokens": &bin.tokens, "spaces": &bin.spaces, "lengths": &bin.lengths}
	err := eachField(content, func(key string, b []byte) (rest []byte, err error) {
		switch key {
		case "tokens", "spaces", "lengths":
			*blobs[key], rest, err = msgp.ReadBytesZC(b)
			return rest, err
		case "attrs":
			return eachPacked(b, func(b []byte) ([]byte, error) {
				attribute, rest, err := msgp.ReadUint64Bytes(b)
				bin.attributes = append(bin.attributes, attribute)
				return rest, err
			})
		case "strings":
			return eachPacked(b, func(b []byte) ([]byte, error) {
				text, rest, err := msgp.ReadStringBytes(b)
				bin.strings[spacyKey(text)] = string([]rune(text)) // which makes it valid
				return rest, err
			})
		case "span_groups":
			return eachPacked(b, func(b []byte) ([]byte, error) {
				groups, rest, err := msgp.ReadBytesZC(b)
				bin.groups = append(bin.groups, groups)
				return rest, err
			})
		}
		return msgp.Skip(b)
	})
	total := 0
	for i := 0; i+4 <= len(bin.lengths); i += 4 {
		total += int(binary.LittleEndian.Uint32(bin.lengths[i:]))
	}
	fits := len(bin.attributes) <= mostColumns && total == len(bin.spaces) && len(bin.tokens) == 8*total*len(bin.attributes)
	if err == nil && (!fits || !slices.Contains(bin.attributes, spacyKey("ORTH"))) {
		return errors.New("its tables do not fit each other")
	}
	return err
}

// column returns a function that gives one attribute of any token, or 0 if the file lacks it.
func (bin *docBin) column(name string) func(token int) uint64 {
	c := slices.Index(bin.attributes, spacyKey(name))
	return func(token int) uint64 {
		if c < 0 {
			return 0
		}
		return binary.LittleEndian.Uint64(bin.tokens[8*(token*len(bin.attributes)+c):])
	}
}

// annotation returns document n, which has the tokens [first, end). Its entities are Doc.ents, or its span groups; see withGroups.
func (bin *docBin) annotation(in *Source, n, first, end int) (*annotation, error) {
	orth, tag, sentence := bin.column("ORTH"), bin.column("TAG"), bin.column("SENT_START")
	iob, label := bin.column("ENT_IOB"), bin.column("ENT_TYPE")
	a := &annotation{id: fmt.Sprintf("%s_%d", in.file.ID(), n+1), unit: utf8Bytes}
	var content []byte
	var tokens []givenToken
	var missing []standoff
	open := false // the last entity may take the next token
	for t := first; t < end; t++ {
		word, start := bin.strings[orth(t)], len(content)
		if word == "" {
			return nil, in.Errorf("the DocBin is damaged: it lacks the text of a token")
		}
		content = append(content, word...)
		if len(content) > text.MostRecordBytes {
			return nil, in.Errorf("a document is longer than the limit of %d MiB", text.MostRecordBytes>>20)
		}
		tokens = append(tokens, givenToken{Start: offset(start), End: offset(len(content)), Tag: bin.strings[tag(t)]})
		if t == first || sentence(t) == 1 {
			a.tokens = append(a.tokens, nil)
		}
		a.tokens[len(a.tokens)-1] = append(a.tokens[len(a.tokens)-1], tokens[t-first])
		switch {
		case iob(t) == spacyInside && open:
			a.entities[len(a.entities)-1].fragments[0][1] = len(content)
		case (iob(t) == spacyBegins || iob(t) == spacyInside) && label(t) != 0:
			a.entities = append(a.entities, standoff{fragments: [][2]int{{start, len(content)}}, label: bin.strings[label(t)]})
			open = true
		default:
			open = false
		}
		if iob(t) == spacyMissing && strings.TrimFunc(word, blank) != "" && slices.Contains(bin.attributes, spacyKey("ENT_IOB")) {
			missing = append(missing, standoff{fragments: [][2]int{{start, len(content)}}, label: data.Unknown})
		}
		if bin.spaces[t] != 0 {
			content = append(content, ' ')
		}
	}
	a.text = string(content)
	if err := in.charge(in.file, len(content)); err != nil { // one long word may be used many times
		return nil, err
	}
	var grouped []standoff
	if n < len(bin.groups) && len(bin.groups[n]) > 0 {
		var err error
		if grouped, err = bin.spans(bin.groups[n], tokens); err != nil {
			return nil, in.Errorf("the DocBin is damaged: %s", quote(err.Error()))
		}
	}
	// A document for the span categorizer has no ents at all, and our own groups say what is known of the missing tokens.
	explained := len(grouped) > 0 &&
		(len(a.entities) == 0 || slices.ContainsFunc(grouped, func(e standoff) bool { return partial.Is(e.label) }))
	var left bool
	a.entities, left = withGroups(a.entities, grouped)
	if left {
		in.note(0, "documents whose span groups are left out, since they have other entities too")
	}
	if len(missing) > 0 && !explained {
		in.note(0, "documents with tokens whose entity is missing, read as unknown")
		a.entities = append(a.entities, missing...)
	}
	return a, nil
}

// spans reads a document's span groups: a list of packed groups, or a map from each to its names.
func (bin *docBin) spans(groups []byte, tokens []givenToken) (spans []standoff, err error) {
	span := func(b []byte) ([]byte, error) {
		// A span is big-endian: its id, its id in a knowledge base and its label in 8 bytes each, then four offsets in 4.
		const size, labelAt, startAt, endAt = 40, 16, 24, 28
		packed, rest, err := msgp.ReadBytesZC(b)
		if err != nil || len(packed) != size {
			return nil, errors.New("a span cannot be read")
		}
		start, end := int(binary.BigEndian.Uint32(packed[startAt:])), int(binary.BigEndian.Uint32(packed[endAt:]))
		if start < end && end <= len(tokens) {
			extent := [2]int{int(tokens[start].Start), int(tokens[end-1].End)}
			spans = append(spans, standoff{fragments: [][2]int{extent}, label: bin.strings[binary.BigEndian.Uint64(packed[labelAt:])]})
		} else if start != end {
			return nil, errors.New("a span lies outside its document")
		}
		return rest, nil
	}
	_, err = eachPacked(groups, func(b []byte) ([]byte, error) {
		group, rest, err := msgp.ReadBytesZC(b)
		if err == nil && msgp.NextType(groups) == msgp.MapType {
			rest, err = msgp.Skip(rest)
		}
		return rest, cmp.Or(err, eachField(group, func(key string, b []byte) ([]byte, error) {
			if key == "spans" {
				return eachPacked(b, span)
			}
			return msgp.Skip(b)
		}))
	})
	return spans, err
}
