package subword

import (
	"bytes"
	"encoding/binary"
	"errors"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// A charsMap is SentencePiece's table of replacements. It is stored as the trie's
// length in bytes, the trie, and the replacements.
type charsMap struct {
	trie         []unit // a double array, as the library darts-clone lays it out
	replacements []byte // each ends in a zero
}

// A unit is a node of the trie, or the value of one.
type unit uint32

func (u unit) label() uint32  { return uint32(u) & (1<<31 | 0xFF) }
func (u unit) hasValue() bool { return u&(1<<8) != 0 }
func (u unit) offset() uint32 { return uint32(u) >> 10 << (u & (1 << 9) >> 6) }
func (u unit) value() int     { return int(u &^ (1 << 31)) }

func precompiled(stored []byte) (normalizer, error) {
	if len(stored) == 0 {
		return sequence(nil), nil
	}
	if len(stored) < 8 || uint64(binary.LittleEndian.Uint32(stored)) > uint64(len(stored)-4) {
		return nil, errors.New("the table of the Precompiled normalizer is cut short")
	}
	length, rest := binary.LittleEndian.Uint32(stored), stored[4:]
	m := charsMap{make([]unit, length/4), rest[length:]}
	for i := range m.trie {
		m.trie[i] = unit(binary.LittleEndian.Uint32(rest[4*i:]))
	}
	return m.normalize, nil
}

// normalize follows Hugging Face, which differs from SentencePiece: a grapheme
// cluster of under six bytes is replaced whole if it starts with a key, and any
// other a character at a time.
func (m charsMap) normalize(text string) string {
	normal := make([]byte, 0, 64)
	for state := -1; text != ""; {
		var cluster string
		cluster, text, _, state = uniseg.FirstGraphemeClusterInString(text, state)
		if replacement, ok := m.lookUp(cluster); ok && len(cluster) < 6 {
			normal = append(normal, replacement...)
			continue
		}
		for _, r := range cluster {
			if replacement, ok := m.lookUp(string(r)); ok {
				normal = append(normal, replacement...)
			} else {
				normal = utf8.AppendRune(normal, r)
			}
		}
	}
	return string(normal)
}

// lookUp returns the replacement of the shortest key that text starts with.
func (m charsMap) lookUp(text string) ([]byte, bool) {
	at := m.unit(0).offset()
	for _, b := range []byte(text) {
		at ^= uint32(b)
		node := m.unit(at)
		if b == 0 || node.label() != uint32(b) {
			break
		}
		at ^= node.offset()
		if node.hasValue() {
			start := min(m.unit(at).value(), len(m.replacements))
			replacement, _, _ := bytes.Cut(m.replacements[start:], []byte{0})
			return replacement, utf8.Valid(replacement)
		}
	}
	return nil, false
}

// unit returns an empty unit where a damaged trie points outside itself.
func (m charsMap) unit(at uint32) unit {
	if uint64(at) >= uint64(len(m.trie)) {
		return 0
	}
	return m.trie[at]
}
