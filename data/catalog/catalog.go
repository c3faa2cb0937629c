// Package catalog fetches open corpora, gazetteers and word vectors by name.
//
// It holds none of their text: only what each one is, whom to credit, and the
// checksums of its files at a pinned commit on GitHub. Files are downloaded on
// first use, checked, and cached.
package catalog

import (
	"cmp"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/message"
)

// The kinds of entry. Each has its own function to fetch it.
const (
	KindCorpus    = "corpus"    // see Load
	KindGazetteer = "gazetteer" // see Gazetteer
	KindVectors   = "vectors"   // see Vectors
)

// Size is the size of a corpus or of one split, as [Load] returns it.
type Size struct {
	Documents int `json:"documents"` // 0 if the source marks none
	Sentences int `json:"sentences"`
	Tokens    int `json:"tokens"`
	Entities  int `json:"entities"`
}

func (s Size) plus(other Size) Size {
	return Size{s.Documents + other.Documents, s.Sentences + other.Sentences, s.Tokens + other.Tokens, s.Entities + other.Entities}
}

// An Entry describes one thing that the catalogue can fetch.
type Entry struct {
	Name        string   `json:"name"`
	Kind        string   `json:"kind"`
	Description string   `json:"description"`
	Language    string   `json:"language"` // an ISO 639 code; "mul" for several
	Licence     string   `json:"licence"`
	Credit      string   `json:"credit"`
	Caveats     []string `json:"caveats,omitempty"`
	Repository  string   `json:"repository,omitempty"` // on GitHub, as owner/name
	Commit      string   `json:"commit,omitempty"`     // empty for a file of a release
	Bytes       int64    `json:"bytes"`                // to download
	Words       int      `json:"words,omitempty"`      // distinct ones, in a gazetteer or in vectors

	// The rest describes a corpus.
	Size
	Splits    map[data.Split]Size `json:"splits,omitempty"`
	Tags      []string            `json:"tags,omitempty"`
	Hierarchy string              `json:"hierarchy,omitempty"` // for [hierarchy.Ready], or "clinic" for [clinic.Hierarchy]
	TagSet    string              `json:"tagset,omitempty"`    // the corpus's own in that hierarchy
	Sections  []string            `json:"sections,omitempty"`  // the entries that this one joins
	Synthetic bool                `json:"synthetic"`           // generated, and not downloaded
}

// Entries returns the whole catalogue: corpora, then gazetteers, then vectors.
func Entries() []Entry {
	var entries []Entry
	for _, r := range records() {
		entries = append(entries, r.Entry)
	}
	return entries
}

// Find returns the entry with the given name, in any letter case.
func Find(name string) (Entry, error) {
	r, err := find(name, "")
	return r.Entry, err
}

// find returns the named record, which must be of the kind if one is given.
func find(name, kind string) (record, error) {
	var names []string
	for _, r := range records() {
		wanted := kind == "" || r.Kind == kind
		switch named := strings.EqualFold(r.Name, name); {
		case named && wanted:
			return r, nil
		case named:
			return record{}, fmt.Errorf("%s is in the catalogue as %s, not as %s", r.Name, phrase(r.Kind), phrase(kind))
		case wanted:
			names = append(names, r.Name)
		}
	}
	// People say "politics" for crossner-politics.
	if at := slices.IndexFunc(names, func(full string) bool { return strings.HasSuffix(full, "-"+name) }); at >= 0 {
		return record{}, fmt.Errorf("the catalogue has no %q; did you mean %q?", name, names[at])
	}
	return record{}, fmt.Errorf("the catalogue has no %q%s", name, message.DidYouMean(name, names))
}

func phrase(kind string) string {
	if kind == KindVectors {
		return "word vectors"
	}
	return "a " + kind
}

// A record is an entry with what it takes to fetch and read it.
type record struct {
	Entry   `yaml:",inline"`
	Columns []string // of a gazetteer's CSV files, that hold names; with none, each line is a name
	Archive bool     // its files are so many that the repository's archive is fetched in their place
	files   []file
}

// A file is one thing to download.
type file struct {
	entry              string // that lists it: a section, where the corpus has them
	split              data.Split
	repository, commit string
	path               string // in the repository, with slashes
	size               int64
	checksum           string // SHA-256 or MD5, in hexadecimal
}

var (
	//go:embed catalog.yaml
	catalogYAML []byte
	//go:embed files.txt
	filesText string
)

// records parses the catalogue. That takes milliseconds, so each caller gets a copy of its own.
func records() []record {
	var all []record
	if err := yaml.Unmarshal(catalogYAML, &all); err != nil {
		panic(err) // the file is embedded, and the tests read it
	}
	files, byName := listedFiles(), map[string]*record{}
	for i := range all {
		r := &all[i]
		r.Kind, byName[r.Name] = cmp.Or(r.Kind, KindCorpus), r
		for _, f := range files[r.Name] {
			f.repository, f.commit = r.Repository, r.Commit
			r.files = append(r.files, f)
		}
		if len(r.Sections) > 0 {
			r.Splits = map[data.Split]Size{}
		}
		for _, name := range r.Sections {
			r.files = append(r.files, byName[name].files...)
			for split, size := range byName[name].Splits {
				r.Splits[split] = r.Splits[split].plus(size)
			}
		}
		for _, size := range r.Splits {
			r.Size = r.plus(size)
		}
		for _, f := range r.files {
			r.Bytes += f.size
		}
	}
	return all
}

// listedFiles parses files.txt, whose head describes it.
func listedFiles() map[string][]file {
	files := map[string][]file{}
	var heading file
	for line := range strings.Lines(filesText) {
		switch fields := strings.SplitN(strings.TrimSpace(line), " ", 3); line[0] {
		case '#':
		case '[':
			heading = file{entry: strings.Trim(fields[0], "[]"), split: data.Split(fields[1]), path: fields[2]}
		default:
			f := heading
			f.checksum, f.path = fields[0], path.Join(heading.path, fields[2])
			f.size, _ = strconv.ParseInt(fields[1], 10, 64)
			files[f.entry] = append(files[f.entry], f)
		}
	}
	return files
}
