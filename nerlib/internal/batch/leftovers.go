package batch

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tagloom/tagloom/internal/codec"
	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/outfile"
	"github.com/tagloom/tagloom/internal/tables"
)

// clearLeftovers makes sure that the folder of a redaction holds nothing that tagloom wrote without redacting it.
//
// What an earlier run made of these very inputs is removed if the job may replace files. Other tagged files are
// refused, since they may be another job's only copy. The user's own files only get a warning.
func (r *run) clearLeftovers(t *tree) error {
	suffixes := map[string]bool{}
	for _, name := range codec.Writable() {
		suffixes[codec.Suffix(name)] = true
	}
	ofInputs := map[string]bool{}
	for _, s := range r.list.sources {
		ofInputs[t.pathOf(s.relative, true)] = true
		for suffix := range suffixes {
			ofInputs[strings.TrimSuffix(t.pathOf(s.relative, false), t.suffix)+suffix] = true
		}
	}
	var stale, tagged, others []string
	err := filepath.WalkDir(t.root, func(path string, e fs.DirEntry, err error) error {
		if err != nil || !e.Type().IsRegular() || isSystemFile(e.Name()) {
			return nil //nolint:nilerr // a folder that is not there yet holds nothing
		}
		info, err := e.Info()
		relative, _ := filepath.Rel(t.root, path) // the path was made from the root
		switch {
		case err != nil || outfile.IsRedacted(info) || t.isTaken(path) || t.inputs[path] || info.Size() == 0:
		case ofInputs[path]:
			stale = append(stale, relative)
		case !outfile.IsSomeones(path) && (files.IsAnnotations(path) || files.IsTable(path)):
			tagged = append(tagged, relative)
		default:
			others = append(others, relative)
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case len(tagged) > 0:
		return message.Errorf("%s holds output that is not redacted: %s", r.Out, tables.List(tagged)).
			Advise("move it away, or choose another %s", message.Out)
	case len(stale) > 0 && !r.Replace:
		return message.Errorf("%s holds an earlier run's output, which may not be redacted: %s", r.Out, tables.List(stale)).
			Advise("choose another %s, or remove it with %s", message.Out, message.Replace)
	case len(others) > 0:
		r.warn("%s also holds files that were not checked: %s", r.Out, tables.List(others))
	}
	for _, relative := range stale {
		if err := os.Remove(filepath.Join(t.root, relative)); err != nil {
			return err
		}
		t.removeOutput(filepath.Join(t.root, relative))
	}
	return nil
}
