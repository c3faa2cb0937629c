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
	"sync"

	"github.com/tagloom/tagloom/internal/hub"
	"github.com/tagloom/tagloom/nerlib/internal/subword"
	"github.com/tagloom/tagloom/nerlib/internal/transformer"
)

const configFile, weightsFile, tokenizerFile = "config.json", "model.safetensors", "tokenizer.json"

// A Bundle is all the files of a model, by name.
type Bundle map[string][]byte

// BundleNames lists the files that a bundle may have, the configuration first.
func BundleNames() []string { return append([]string{configFile, weightsFile}, subword.Files...) }

// files are a model's files, opened.
type files struct {
	hash      string
	config    transformer.Config
	weights   *transformer.Weights
	tokenizer func() (*subword.Tokenizer, error)

	small   Bundle            // all but the weights
	large   *io.SectionReader // the weights
	changed func() bool       // they have been written to since they were hashed
}

// openSnapshot fetches the weights last, so that a model which cannot run is refused before the long download.
func openSnapshot(ctx context.Context, s *hub.Snapshot) (*files, error) {
	small := Bundle{}
	fetch := func(name string) error {
		path, err := s.File(ctx, name)
		if err == nil {
			small[name], err = os.ReadFile(path)
		}
		return err
	}
	if err := fetch(configFile); err != nil {
		return nil, err
	}
	if _, err := transformer.ParseConfig(small[configFile]); err != nil {
		return nil, fmt.Errorf("%s: %w", s.ID, err)
	}
	for i, name := range subword.Files {
		if i == subword.MainFiles && small[tokenizerFile] != nil {
			break
		}
		if err := fetch(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	path, err := s.File(ctx, weightsFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, lacksWeights(s.ID, err)
	} else if err != nil {
		return nil, err
	}
	file, err := os.Open(path) // it is closed when the model is collected
	if err != nil {
		return nil, err
	}
	before, err := file.Stat()
	if err != nil {
		return nil, err
	}
	digest, err := s.Digest(ctx, weightsFile)
	if err != nil {
		return nil, err
	}
	f, err := newFiles(small, io.NewSectionReader(file, 0, before.Size()), digest)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.ID, err)
	}
	f.changed = func() bool {
		now, err := file.Stat()
		return err != nil || now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime())
	}
	return f, nil
}

func lacksWeights(id string, cause error) error {
	return fmt.Errorf("%w. Pickled weights (pytorch_model.bin) can run code as they load, and are not read; nor are weights in shards. "+
		"Convert them in Python, with transformers: load %q and its tokenizer, call save_pretrained(FOLDER) on both, and name that folder",
		cause, id)
}

func openBundle(b Bundle) (*files, error) {
	small, weights := maps.Clone(b), b[weightsFile]
	delete(small, weightsFile)
	return newFiles(small, io.NewSectionReader(bytes.NewReader(weights), 0, int64(len(weights))), digestOf(weights))
}

func digestOf(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

func newFiles(small Bundle, large *io.SectionReader, weightsDigest string) (f *files, err error) {
	list := fmt.Sprintln(weightsFile, weightsDigest)
	for _, name := range slices.Sorted(maps.Keys(small)) {
		list += fmt.Sprintln(name, digestOf(small[name]))
	}
	f = &files{hash: digestOf([]byte(list))[:32], small: small, large: large, changed: func() bool { return false }}
	f.config, err = transformer.ParseConfig(small[configFile])
	if err != nil {
		return nil, err
	}
	if f.config.Window < minWindow {
		return nil, fmt.Errorf("it takes only %d subwords at once", f.config.Window)
	}
	f.tokenizer = sync.OnceValues(func() (*subword.Tokenizer, error) {
		return subword.Load(func(name string) ([]byte, error) {
			if content, found := small[name]; found {
				return content, nil
			}
			return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
		})
	})
	f.weights, err = transformer.Read(f.config, large, large.Size())
	return f, err
}

func (f *files) bundle() (Bundle, error) {
	b := maps.Clone(f.small)
	b[weightsFile] = make([]byte, f.large.Size())
	_, err := f.large.ReadAt(b[weightsFile], 0)
	return b, err
}
