package experiment

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
)

// A storedConfig is the stored form of what all the jobs of a run take from a [nerlib.Config].
// It is made by reflection, so that a field which Config gains reaches the jobs.
type storedConfig struct {
	Fields  map[string]json.RawMessage `json:"fields"` // those that are set, by name
	Vectors string                     `json:"vectors,omitempty"`
	Encoder nerlib.EncoderInfo         `json:"encoder,omitzero"`
}

// shared returns a Config without what differs from job to job, and without its functions.
func shared(config nerlib.Config) nerlib.Config {
	config.Kind, config.Seed, config.Threads = "", 0, 0
	for _, value := range reflect.ValueOf(&config).Elem().Fields() {
		if value.Kind() == reflect.Func || value.Kind() == reflect.Interface {
			value.SetZero()
		}
	}
	return config
}

func encodeConfig(config nerlib.Config) (f storedConfig, err error) {
	f.Fields, f.Encoder, config.Encoder = map[string]json.RawMessage{}, config.Encoder.Info(), nil
	if config.Vectors != nil {
		f.Vectors, config.Vectors = config.Vectors.Hash, nil
	}
	for field, value := range reflect.ValueOf(shared(config)).Fields() {
		if value.IsZero() {
			continue
		}
		if f.Fields[field.Name], err = json.Marshal(value.Interface()); err != nil {
			return f, fmt.Errorf("the setting %s: %w", field.Name, err)
		}
	}
	return f, nil
}

func (f storedConfig) decode(store storage.RunStore) (config nerlib.Config, err error) {
	for name, text := range f.Fields {
		value := reflect.ValueOf(&config).Elem().FieldByName(name)
		if !value.CanSet() || json.Unmarshal(text, value.Addr().Interface()) != nil {
			return config, fmt.Errorf("this tagloom cannot read the setting %s of the run; use the one that started it", name)
		}
	}
	if f.Encoder.Hash != "" {
		config.Encoder = store.Encoder(f.Encoder)
	}
	if f.Vectors != "" {
		config.Vectors, err = store.Vectors(f.Vectors)
	}
	return config, err
}

// hashFor hashes the settings with the version of a kind's training algorithm. The fingerprint of a fixed training stands for that version.
func (f storedConfig) hashFor(kind nerlib.Kind) (string, error) {
	sentence := data.Words{Words: []string{"x"}, Spans: []data.Span{{End: 1, Label: "X"}}}
	corpus := &data.Corpus{Name: "x", Documents: []data.Document{data.FromWords(sentence)}}
	version, err := nerlib.Fingerprint(nerlib.Config{Kind: kind, Threads: 1}, corpus)
	return hash(version, f), err
}

// checksums names the settings that are too long to show, such as the hierarchy.
func (f storedConfig) checksums() map[string]string {
	sums := map[string]string{}
	if f.Vectors != "" {
		sums["vectors"] = f.Vectors
	}
	if f.Encoder.Hash != "" {
		sums["encoder"] = f.Encoder.ID + " " + f.Encoder.Hash
	}
	for name, text := range f.Fields {
		if name == "Hierarchy" || bytes.ContainsAny(text, "[{") {
			sums[strings.ToLower(name)] = hash("", text)
		}
	}
	return sums
}
