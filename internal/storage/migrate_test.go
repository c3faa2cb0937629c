package storage

import (
	"bytes"
	"encoding/json"
	"hash/crc32"
	"testing"

	"github.com/tagloom/tagloom/data"
)

func TestAVersion1CorpusOfRunningTextComesBackRaw(t *testing.T) {
	// The first release ended a sentence at this line break, which is now taken for a wrapped line.
	running := data.Document{Text: "AdaVoss left for the\nU.S.", Sentences: []data.Sentence{
		{Text: "AdaVoss left for the", Tokens: []data.Token{{End: 3}, {Start: 3, End: 7}, {Start: 8, End: 12}, {Start: 13, End: 16},
			{Start: 17, End: 20}}, Spans: []data.Span{{End: 1, Label: "A"}}},
		{Text: "U.S.", Offset: 21, Tokens: []data.Token{{End: 1}, {Start: 1, End: 2}, {Start: 2, End: 3}, {Start: 3, End: 4}}},
	}}
	plain := data.FromWords(data.Words{Words: []string{"Ada", "left"}})
	given := data.FromWords(data.Words{Words: []string{"U.S."}})
	for name, c := range map[string]struct {
		version   int
		documents []data.Document
		raw       bool
	}{
		"running text":       {1, []data.Document{plain, running}, true},
		"words alone":        {1, []data.Document{plain}, false},
		"some given tokens":  {1, []data.Document{running, given}, false},
		"the present format": {corpusVersion, []data.Document{plain, running}, false},
	} {
		var file bytes.Buffer
		lines := json.NewEncoder(&file)
		_ = lines.Encode(corpusHeader{Format: c.version, Stats: &data.Stats{}, Lines: len(c.documents)})
		for _, d := range c.documents {
			_ = lines.Encode(toStored(d))
		}
		_ = lines.Encode(corpusFooter{crc32.ChecksumIEEE(file.Bytes())})
		back, _, err := readCorpus(&file, name)
		if err != nil {
			t.Fatal(err)
		}
		for _, d := range back.Documents {
			if d.Raw != c.raw {
				t.Errorf("%s: Raw is %v", name, d.Raw)
			}
		}
	}
}
