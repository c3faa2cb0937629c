package catalog

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/clinic"
	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/internal/text"
)

// Load returns the named corpus with all its splits, tied to its tag-set in the
// entry's hierarchy, and a summary of what reading it repaired or left out.
func Load(ctx context.Context, name string, opts Options) (*data.Corpus, *format.Summary, error) {
	r, err := find(name, KindCorpus)
	if err != nil {
		return nil, nil, err
	}
	if r.Synthetic {
		c, err := clinic.Corpus(r.Name)
		return c, &format.Summary{Format: "synthetic", Notes: []format.Note{}}, err
	}
	return r.corpus(ctx, opts)
}

func (r record) corpus(ctx context.Context, opts Options) (*data.Corpus, *format.Summary, error) {
	paths, err := r.fetch(ctx, opts)
	if err != nil {
		return nil, nil, err
	}
	c := &data.Corpus{Name: r.Name, Scheme: data.Scheme{Usual: r.TagSet, Labels: r.Tags}}
	summary := &format.Summary{Notes: []format.Note{}}
	for start, end := 0, 0; start < len(paths); start = end { // one split of one section at a time
		first := r.files[start]
		for end < len(paths) && r.files[end].entry == first.entry && r.files[end].split == first.split {
			end++
		}
		part, read, err := format.Read(ctx, r.Name, paths[start:end], format.Options{Split: first.split})
		if err != nil {
			return nil, nil, err
		}
		for _, d := range part.Documents {
			if len(r.Sections) > 0 {
				d.Domain = strings.TrimPrefix(first.entry, r.Name+"-")
			}
			c.Documents = append(c.Documents, d)
		}
		addSummary(summary, read)
	}
	return c, summary, nil
}

func addSummary(sum, more *format.Summary) {
	sum.Format, sum.Files = more.Format, sum.Files+more.Files
	for _, note := range more.Notes {
		if at := slices.IndexFunc(sum.Notes, func(n format.Note) bool { return n.What.String() == note.What.String() }); at >= 0 {
			sum.Notes[at].Count += note.Count
		} else {
			note.First = filepath.Base(note.First) // the cache's long folder says nothing
			sum.Notes = append(sum.Notes, note)
		}
	}
}

// Gazetteer returns the distinct names in the named gazetteer, sorted.
func Gazetteer(ctx context.Context, name string, opts Options) ([]string, error) {
	r, err := find(name, KindGazetteer)
	if err != nil {
		return nil, err
	}
	rows, err := r.rows(ctx, opts)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, name := range slices.Concat(rows...) {
		if name := strings.Join(strings.Fields(name), " "); name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// rows returns the names in each row of a gazetteer's files.
func (r record) rows(ctx context.Context, opts Options) ([][]string, error) {
	paths, err := r.fetch(ctx, opts)
	if err != nil {
		return nil, err
	}
	var rows [][]string
	for _, p := range paths {
		content, err := os.ReadFile(p)
		if err != nil {
			return nil, err
		}
		list := string(text.TrimBOM(content))
		if len(r.Columns) == 0 {
			for line := range strings.Lines(list) {
				rows = append(rows, []string{line})
			}
			continue
		}
		table, err := csv.NewReader(strings.NewReader(list)).ReadAll()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p, err)
		}
		for _, row := range table[1:] {
			var names []string
			for i, heading := range table[0] {
				if slices.Contains(r.Columns, heading) {
					names = append(names, row[i])
				}
			}
			rows = append(rows, names)
		}
	}
	return rows, nil
}

// Vectors returns the path of the named word vectors in the cache. The file is
// indexed already, so [vectors.Open] takes it, and so does [vectors.Convert].
func Vectors(ctx context.Context, name string, opts Options) (path string, err error) {
	r, err := find(name, KindVectors)
	if err != nil {
		return "", err
	}
	return r.vectors(ctx, opts)
}

func (r record) vectors(ctx context.Context, opts Options) (string, error) {
	opts, err := opts.complete()
	if err != nil {
		return "", err
	}
	indexed := filepath.Join(r.files[0].folder(opts.Cache), r.Name+".vectors")
	if table, err := vectors.Open(indexed); err == nil && errors.Join(table.Verify(), table.Close()) == nil {
		return indexed, nil
	}
	// The download stays too, since another process may be reading it, and a newer format will need it.
	paths, err := r.fetch(ctx, opts)
	if err != nil {
		return "", err
	}
	err = writeWhole(indexed, func(w *os.File) error {
		_, err := vectors.Convert(ctx, paths[0], w)
		return err
	})
	if err != nil {
		return "", err
	}
	return indexed, nil
}

// Forget deletes the named entry's files from the cache, if they are there. A
// corpus shares its files with its sections.
func Forget(name string, opts Options) error {
	r, err := find(name, "")
	if err != nil {
		return err
	}
	return r.forget(opts)
}

func (r record) forget(opts Options) error {
	opts, err := opts.complete()
	if err != nil {
		return err
	}
	for _, f := range r.files {
		if err := os.RemoveAll(f.folder(opts.Cache)); err != nil {
			return err
		}
	}
	return nil
}

// folder returns where the cache keeps all the files of f's entry.
func (f file) folder(cache string) string {
	return filepath.Join(cache, fmt.Sprintf("%s@%.12s", f.entry, cmp.Or(f.commit, f.checksum)))
}

// cached returns where the cache keeps f.
func (f file) cached(cache string) string {
	return filepath.Join(f.folder(cache), filepath.FromSlash(f.path))
}
