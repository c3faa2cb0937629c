// Package subword splits words into the subwords that a pretrained transformer takes as input.
//
// It reads a model's own files, and gives the ids that Hugging Face's tokenizers
// give to text that is already split into words. A word goes through four steps:
//
//  1. Tokens that were added to the vocabulary are picked out whole.
//  2. A normalizer rewrites the rest.
//  3. A pre-tokenizer splits it into parts, at punctuation for instance.
//  4. A model splits each part into subwords: WordPiece, BPE or Unigram.
//
// There is one difference. A word that spells a special token, such as [SEP] or
// <s>, is tokenized like any other text, so that no text can pass for a sentence boundary.
//
// Only the components that BERT, RoBERTa, XLM-R, DeBERTa and similar models use are
// supported. Any other gives an error that names it.
//
// Wu et al. (2016), "Google's Neural Machine Translation System"; Sennrich, Haddow
// and Birch (2016), "Neural Machine Translation of Rare Words with Subword Units";
// Kudo (2018), "Subword Regularization".
package subword

import "strings"

// A Tokenizer splits words into subwords. It is safe for concurrent use.
type Tokenizer struct {
	First, Last int32 // open and close a sequence: [CLS] and [SEP], or <s> and </s>
	Unknown     int32 // [UNK] or <unk>
	Size        int   // every id is below it

	verbatim, normalized addedTokens // those found before the normalizer, and after it
	normalize            normalizer
	split                splitter
	model                model
	unspaced             bool // see AsFineTuned
}

// AsFineTuned returns the tokenizer as a token classifier's training used it, for a model whose tokenizer has no class of its own.
// Training on words that are already split gives them no space before them, unless tokenizer.json asks for one. That the words were
// split shows only in add_prefix_space in tokenizer_config.json, which transformers 5 records there but does not act on.
func (t *Tokenizer) AsFineTuned() *Tokenizer {
	tuned := *t
	if t.unspaced {
		tuned.split = splitBytes
	}
	return &tuned
}

// A model appends the ids of one part of a word.
type model interface {
	tokenize(ids []int32, part string) []int32
}

// Append appends the ids of a word's subwords, as they are after a space. It appends
// nothing for a word that the normalizer drops, such as a lone zero-width space.
// Bytes that are not UTF-8 are read as U+FFFD.
func (t *Tokenizer) Append(ids []int32, word string) []int32 {
	for word = strings.ToValidUTF8(word, "\uFFFD"); word != ""; {
		before, id, after := t.verbatim.find(word)
		ids = t.appendNormalized(ids, t.normalize(before))
		if id != none {
			ids = append(ids, id)
		}
		word = after
	}
	return ids
}

func (t *Tokenizer) appendNormalized(ids []int32, text string) []int32 {
	for text != "" {
		before, id, after := t.normalized.find(text)
		if before != "" {
			for _, part := range t.split(nil, before) {
				ids = t.model.tokenize(ids, part)
			}
		}
		if id != none {
			ids = append(ids, id)
		}
		text = after
	}
	return ids
}

// none means that there is no id.
const none = -1
