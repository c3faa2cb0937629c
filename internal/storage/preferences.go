package storage

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const preferencesFile = "preferences.json"

// preferences are what the user has chosen for the workspace as a whole.
type preferences struct {
	Format      int               `json:"format"`
	Defaults    map[string]string `json:"defaults,omitempty"`
	CacheLimit  int64             `json:"cache_limit"`
	AdviceGiven []string          `json:"told,omitempty"`
}

func (w *Workspace) preferencesPath() string {
	return filepath.Join(w.dir, stateFolder, preferencesFile)
}

func (w *Workspace) preferences() (preferences, error) {
	path := w.preferencesPath()
	p := preferences{Format: formatVersion, CacheLimit: defaultCacheLimit}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return p, nil
	}
	if err == nil {
		err = decode(text, &p)
	}
	if errors.Is(err, errDamaged) {
		err = errors.New("the file is damaged; delete it to go on. It holds only the defaults of set and the limit of the cache, " +
			"so no corpus or model is lost")
	}
	return p, inFile(path, err)
}

func (w *Workspace) updatePreferences(update func(*preferences)) error {
	return w.change(func() error {
		p, err := w.preferences()
		if err != nil {
			return err
		}
		update(&p)
		return w.write(w.preferencesPath(), func(out io.Writer) error { return json.NewEncoder(out).Encode(p) })
	})
}

// Defaults returns the default values of training flags, by flag name. Only the commands use them.
func (w *Workspace) Defaults() (map[string]string, error) {
	p, err := w.preferences()
	return p.Defaults, err
}

// SetDefault stores the default value of a flag, or removes it if the value is empty.
func (w *Workspace) SetDefault(flag, value string) error {
	return w.updatePreferences(func(p *preferences) {
		if p.Defaults == nil {
			p.Defaults = map[string]string{}
		}
		p.Defaults[flag] = value
		if value == "" {
			delete(p.Defaults, flag)
		}
	})
}

// FirstTime reports whether it has not been called with this topic before. It is for advice that is given once.
func (w *Workspace) FirstTime(topic string) bool {
	if p, err := w.preferences(); err != nil || slices.Contains(p.AdviceGiven, topic) {
		return false
	}
	return w.updatePreferences(func(p *preferences) { p.AdviceGiven = append(p.AdviceGiven, topic) }) == nil
}
