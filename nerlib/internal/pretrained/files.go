package pretrained

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/tagloom/tagloom/internal/hub"
	"github.com/tagloom/tagloom/nerlib/internal/checkpoint"
	"github.com/tagloom/tagloom/nerlib/internal/subword"
	"github.com/tagloom/tagloom/nerlib/internal/transformer"
)

// ConfigFile is the one file that every model has.
const ConfigFile = "config.json"

// A Bundle is all the files of a model, by name.
type Bundle map[string][]byte

// files are a model's files, opened.
type files struct {
	hash      string
	config    transformer.Config
	weights   *transformer.Weights
	tokenizer func() (*subword.Tokenizer, error)

	small Bundle // all but the weights
	large []weightFile
}

// A weightFile holds a model's weights, or one shard of them.
type weightFile struct {
	*io.SectionReader
	name, digest string
	changed      func() bool // it has been written to since it was hashed
}

// A source has a model's files. For a file that it lacks, its methods return [fs.ErrNotExist].
type source interface {
	read(ctx context.Context, name string) ([]byte, error)
	open(ctx context.Context, name string) (weightFile, error)
	// mustFetch reports whether reading a file would download it.
	mustFetch(name string) bool
}

// openFiles opens a model with the first of the layouts that it has. It takes the weights last,
// so that a model which cannot run is refused before the long download.
func openFiles(ctx context.Context, from source, layouts []string) (f *files, err error) {
	f = &files{small: Bundle{}}
	f.tokenizer = sync.OnceValues(func() (*subword.Tokenizer, error) {
		t, err := subword.Load(func(name string) ([]byte, error) { return lookup(f.small.get).read(ctx, name) })
		if err == nil && f.config.Family == transformer.ModernBERT && f.config.Labels != nil {
			t = t.AsFineTuned()
		}
		return t, err
	})
	if f.small[ConfigFile], err = from.read(ctx, ConfigFile); err != nil {
		return nil, err
	}
	if f.config, err = transformer.ParseConfig(f.small[ConfigFile]); err != nil {
		return nil, err
	}
	if f.config.Window < minWindow {
		return nil, fmt.Errorf("it takes only %d subwords at once", f.config.Window)
	}
	err = subword.Gather(func(name string) ([]byte, error) { return f.keep(ctx, from, name) })
	if err == nil && !slices.ContainsFunc(layouts, func(name string) bool { return !from.mustFetch(name) }) {
		_, err = f.tokenizer()
	}
	if err == nil {
		err = f.openWeights(ctx, from, layouts)
	}
	if err != nil {
		return nil, err
	}
	var list string
	for _, file := range f.large {
		list += fmt.Sprintln(file.name, file.digest)
	}
	for _, name := range slices.Sorted(maps.Keys(f.small)) {
		list += fmt.Sprintln(name, digestOf(f.small[name]))
	}
	f.hash = digestOf([]byte(list))[:32]
	return f, nil
}

// keep reads a small file, and adds it to those that the model has.
func (f *files) keep(ctx context.Context, from source, name string) ([]byte, error) {
	content, err := from.read(ctx, name)
	if err == nil {
		f.small[name] = content
	}
	return content, err
}

func (f *files) readTensors() (err error) {
	tensors, size := checkpoint.Tensors{}, int64(0)
	for _, file := range f.large {
		more, err := checkpoint.Read(file.SectionReader)
		if err != nil {
			return fmt.Errorf("%s: %w", file.name, err)
		}
		maps.Copy(tensors, more)
		size += file.Size()
	}
	f.weights, err = transformer.Read(f.config, tensors, size)
	return err
}

func (f *files) changed() bool {
	return slices.ContainsFunc(f.large, func(file weightFile) bool { return file.changed() })
}

func (f *files) bundle() (Bundle, error) {
	b := maps.Clone(f.small)
	for _, file := range f.large {
		b[file.name] = make([]byte, file.Size())
		if _, err := file.ReadAt(b[file.name], 0); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func digestOf(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

func (b Bundle) get(name string) (content []byte, found bool) {
	content, found = b[name]
	return content, found
}

// A lookup is a source whose files are in memory.
type lookup func(name string) (content []byte, found bool)

func (lookup) mustFetch(string) bool { return false }

func (l lookup) read(_ context.Context, name string) ([]byte, error) {
	if content, found := l(name); found {
		return content, nil
	}
	return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
}

func (l lookup) open(ctx context.Context, name string) (weightFile, error) {
	content, err := l.read(ctx, name)
	file := io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
	return weightFile{file, name, digestOf(content), func() bool { return false }}, err
}

// A snapshot is a source whose files are in a folder or on the hub.
type snapshot struct{ *hub.Snapshot }

func (s snapshot) mustFetch(name string) bool { return s.Revision != "" && !s.Holds(name) }

func (s snapshot) read(ctx context.Context, name string) ([]byte, error) {
	path, err := s.File(ctx, name)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

func (s snapshot) open(ctx context.Context, name string) (weightFile, error) {
	path, err := s.File(ctx, name)
	if err != nil {
		return weightFile{}, err
	}
	file, err := os.Open(path) // it is closed when the model is collected
	if err != nil {
		return weightFile{}, err
	}
	before, err := file.Stat()
	if err != nil {
		return weightFile{}, err
	}
	digest, err := s.Digest(ctx, name)
	return weightFile{io.NewSectionReader(file, 0, before.Size()), name, digest, func() bool {
		now, err := file.Stat()
		return err != nil || now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime())
	}}, err
}

// openSnapshot is openFiles with errors that name the model.
func openSnapshot(ctx context.Context, s *hub.Snapshot, layouts []string) (*files, error) {
	f, err := openFiles(ctx, snapshot{s}, layouts)
	if err != nil && !errors.Is(err, ctx.Err()) && !strings.Contains(err.Error(), s.ID) {
		err = fmt.Errorf("%s: %w", s.ID, err)
	}
	return f, err
}
