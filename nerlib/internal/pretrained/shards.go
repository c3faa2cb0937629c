package pretrained

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/text"
)

const indexSuffix = ".index.json"

// weightLayouts are the files that hold a model's weights or list their shards, in the order in which transformers looks for them.
var weightLayouts = []string{"model.safetensors", "model.safetensors" + indexSuffix, "pytorch_model.bin", "pytorch_model.bin" + indexSuffix}

// shardName keeps an index from naming anything outside the model's folder, where the shards of a bundle would be written.
var shardName = regexp.MustCompile(`^\w[\w.-]*\.(safetensors|bin)$`)

// openWeights opens the first of the layouts that the source has.
func (f *files) openWeights(ctx context.Context, from source, layouts []string) error {
	var absence error
	for _, name := range layouts {
		err := f.openLayout(ctx, from, name)
		if err == nil {
			return f.readTensors()
		}
		if !errors.Is(err, fs.ErrNotExist) || f.small[name] != nil { // an index is there, and a shard is not
			return err
		}
		absence = cmp.Or(absence, err)
	}
	return fmt.Errorf("%w. The weights must be in model.safetensors or pytorch_model.bin, or in shards of either with their index", absence)
}

func (f *files) openLayout(ctx context.Context, from source, layout string) error {
	names := []string{layout}
	if strings.HasSuffix(layout, indexSuffix) {
		index, err := f.keep(ctx, from, layout)
		if err != nil {
			return err
		}
		if names, err = shardsIn(index); err != nil {
			return fmt.Errorf("%s: %w", layout, err)
		}
	}
	for _, name := range names {
		file, err := from.open(ctx, name)
		if err != nil {
			return err
		}
		f.large = append(f.large, file)
	}
	return nil
}

// shardsIn returns the files that an index names, sorted.
func shardsIn(index []byte) ([]string, error) {
	var content struct {
		Shards map[string]string `json:"weight_map"` // by tensor
	}
	if err := json.Unmarshal(text.TrimBOM(index), &content); err != nil {
		return nil, err
	}
	names := slices.Compact(slices.Sorted(maps.Values(content.Shards)))
	if len(names) == 0 {
		return nil, errors.New("its weight_map names no shard")
	}
	for _, name := range names {
		if !shardName.MatchString(name) {
			return nil, fmt.Errorf("%q cannot be a shard, which is a .safetensors or .bin file beside its index", name)
		}
	}
	return names, nil
}
