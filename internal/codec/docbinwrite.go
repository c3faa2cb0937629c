package codec

import (
	"bufio"
	"cmp"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/tinylib/msgp/msgp"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/partial"
)

// newDocBinWriter keeps all tokens until the end, since the file has one table of them.
func newDocBinWriter(w *bufio.Writer) (write func(Piece) error, finish func() error) {
	bin := &docBin{strings: map[uint64]string{}}
	for _, name := range []string{"ORTH", "ENT_IOB", "ENT_TYPE", "SENT_START"} {
		bin.attributes = append(bin.attributes, spacyKey(name))
	}
	write = func(p Piece) error {
		return p.eachText(func(d *data.Document) error {
			tokens := spacyTokens(d)
			bin.add(tokens)
			bin.addGroups(tokens, spanGroups(d, p.Layers))
			if len(bin.tokens) > files.MostBytes {
				return fmt.Errorf("a DocBin would pass the limit of %d GiB; write spaCy's JSON to a .jsonl instead", files.MostBytes>>30)
			}
			return nil
		})
	}
	return write, func() error {
		deflated := zlib.NewWriter(w)
		_, err := deflated.Write(bin.pack())
		return cmp.Or(err, deflated.Close())
	}
}

func (bin *docBin) add(tokens []spacyToken) {
	bin.lengths = binary.LittleEndian.AppendUint32(bin.lengths, uint32(len(tokens)))
	for _, token := range tokens {
		iob, sentence, space := int64(spacyOutside), int64(-1), byte(0)
		switch {
		case partial.Is(token.label):
			iob, token.label = spacyMissing, ""
		case token.startsEntity:
			iob = spacyBegins
		case token.label != "":
			iob = spacyInside
		}
		word, label := spacyKey(token.word), spacyKey(token.label)
		bin.strings[word], bin.strings[label] = token.word, token.label
		if token.startsSentence {
			sentence = 1
		}
		if token.spaced {
			space = 1
		}
		for _, value := range []uint64{word, uint64(iob), label, uint64(sentence)} {
			bin.tokens = binary.LittleEndian.AppendUint64(bin.tokens, value)
		}
		bin.spaces = append(bin.spaces, space)
	}
}

// addGroups packs the span groups of the document that has these tokens; see [docBin.spans].
func (bin *docBin) addGroups(tokens []spacyToken, groups map[string][]data.Entity) {
	if len(groups) == 0 {
		bin.groups = append(bin.groups, nil)
		return
	}
	starts, ends, at := map[int]int{}, map[int]int{}, 0 // tokens by byte
	for t, token := range tokens {
		starts[at], ends[at+len(token.word)] = t, t+1
		at += len(token.word)
		if token.spaced {
			at++
		}
	}
	packed := msgp.AppendArrayHeader(nil, uint32(len(groups)))
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		const fields, idBytes = 3, 16
		group := msgp.AppendString(msgp.AppendString(msgp.AppendMapHeader(nil, fields), "name"), name)
		group = msgp.AppendMapHeader(msgp.AppendString(group, "attrs"), 0)
		group = msgp.AppendArrayHeader(msgp.AppendString(group, "spans"), uint32(len(groups[name])))
		for _, e := range groups[name] {
			bin.strings[spacyKey(e.Label)] = e.Label
			span := binary.BigEndian.AppendUint64(make([]byte, idBytes), spacyKey(e.Label))
			for _, n := range []int{starts[e.ByteStart], ends[e.ByteEnd], e.Start, e.End} {
				span = binary.BigEndian.AppendUint32(span, uint32(n))
			}
			group = msgp.AppendBytes(group, span)
		}
		packed = msgp.AppendBytes(packed, group)
	}
	bin.groups = append(bin.groups, packed)
}

func (bin *docBin) pack() []byte {
	const fields = 9
	b := msgp.AppendString(msgp.AppendString(msgp.AppendMapHeader(nil, fields), "version"), "0.1")
	array := func(key string, n int) { b = msgp.AppendArrayHeader(msgp.AppendString(b, key), uint32(n)) }
	array("attrs", len(bin.attributes))
	for _, attribute := range bin.attributes {
		b = msgp.AppendUint64(b, attribute)
	}
	b = msgp.AppendBytes(msgp.AppendString(b, "tokens"), bin.tokens)
	b = msgp.AppendBytes(msgp.AppendString(b, "spaces"), bin.spaces)
	b = msgp.AppendBytes(msgp.AppendString(b, "lengths"), bin.lengths)
	array("strings", len(bin.strings))
	for _, text := range slices.Sorted(maps.Values(bin.strings)) {
		b = msgp.AppendString(b, text)
	}
	array("span_groups", len(bin.groups))
	for _, groups := range bin.groups {
		b = msgp.AppendBytes(b, groups)
	}
	for _, key := range []string{"cats", "flags"} {
		array(key, len(bin.lengths)/4)
		for range len(bin.lengths) / 4 {
			b = msgp.AppendMapHeader(b, 0)
		}
	}
	return b
}
