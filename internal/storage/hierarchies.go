package storage

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data/clinic"
	"github.com/tagloom/tagloom/hierarchy"
)

// ReadyHierarchies returns the names of the hierarchies that every workspace has without storing them.
func ReadyHierarchies() []string { return append([]string{"clinic"}, hierarchy.ReadyNames()...) }

// Hierarchy returns the stored hierarchy with this name, else the ready-made one.
func (w *Workspace) Hierarchy(name string) (*hierarchy.Hierarchy, error) {
	f, err := w.open(Hierarchy, name)
	switch {
	case err == nil:
		defer f.Close()
		_, yaml := cutStamp(f)
		return hierarchy.Read(yaml, f.Name())
	case !errors.Is(err, ErrNotFound) || !slices.Contains(ReadyHierarchies(), name):
		return nil, err
	case name == "clinic":
		return clinic.Hierarchy(), nil
	}
	return hierarchy.Ready(name)
}

// PutHierarchy stores a hierarchy that a program generated. It refuses to replace one that a person has written or edited.
func (w *Workspace) PutHierarchy(name string, h *hierarchy.Hierarchy) error {
	return w.putHierarchy(name, h, generated)
}

// LoadHierarchy reads a YAML file, and stores it under a name. It refuses to replace a hierarchy that has been edited since it was stored.
func (w *Workspace) LoadHierarchy(name, path string) (*hierarchy.Hierarchy, error) {
	h, err := hierarchy.Load(path)
	if err != nil {
		return nil, err
	}
	return h, w.putHierarchy(name, h, loaded)
}

func (w *Workspace) putHierarchy(name string, h *hierarchy.Hierarchy, how provenance) error {
	var yaml bytes.Buffer
	if err := cmp.Or(w.checkHierarchy(name, h), h.Write(&yaml)); err != nil {
		return err
	}
	return w.change(func() error {
		if old, err := os.ReadFile(w.path(Hierarchy, name)); err == nil && bytes.Equal(old, yaml.Bytes()) {
			return nil // and it still counts as edited
		}
		if err := w.checkHierarchyOverwrite(name, how, yaml.Bytes()); err != nil {
			return err
		}
		return w.write(w.path(Hierarchy, name), writeBytes(append(how.stamp(yaml.Bytes()), yaml.Bytes()...)))
	})
}

// A provenance says how a hierarchy came to be stored. The first line of its file, the stamp, records that with a checksum
// of the rest. So any edit shows, whether a command makes it or a text editor.
type provenance string

const (
	generated provenance = "generated"
	loaded    provenance = "loaded"

	stampStart = "# tagloom: unedited since it was "
)

func (how provenance) stamp(yaml []byte) []byte {
	return fmt.Appendf(nil, "%s%s, if its checksum is %08x\n", stampStart, how, crc32.ChecksumIEEE(yaml))
}

// cutStamp returns a file's stamp, if it has one, and its YAML with an empty line in the stamp's place.
func cutStamp(file io.Reader) (stamp []byte, yaml io.Reader) {
	in := bufio.NewReader(file)
	if start, _ := in.Peek(len(stampStart)); string(start) != stampStart {
		return nil, in
	}
	stamp, _ = in.ReadBytes('\n') // reading the YAML fails alike
	return stamp, io.MultiReader(strings.NewReader("\n"), in)
}

// checkHierarchyOverwrite returns an error if storing this YAML would overwrite a hierarchy that a person has written or edited.
func (w *Workspace) checkHierarchyOverwrite(name string, how provenance, yaml []byte) error {
	old, err := os.ReadFile(w.path(Hierarchy, name))
	if errors.Is(err, fs.ErrNotExist) || w.replace {
		return nil
	} else if err != nil {
		return err
	}
	stamp, _ := cutStamp(bytes.NewReader(old))
	old = old[len(stamp):]
	switch {
	case bytes.Equal(stamp, generated.stamp(old)) || bytes.Equal(stamp, how.stamp(old)) || bytes.Equal(old, yaml):
		return nil
	case bytes.Equal(stamp, loaded.stamp(old)):
		return refusal("this would replace the hierarchy %s, which was loaded from a file", name)
	}
	return refusal("this would replace the hierarchy %s, and lose the edits made to it", name)
}

func (w *Workspace) checkHierarchy(name string, h *hierarchy.Hierarchy) error {
	if len(h.Tags()) < 2 { // the closure adds one
		return errors.New("a hierarchy needs at least one tag")
	}
	return w.CheckName(Hierarchy, name)
}

// EditHierarchy replaces a hierarchy with what edit makes of it, and loses no
// change that someone else makes meanwhile. It calls edit twice, the second time
// with the workspace locked, so edit should do nothing else.
func (w *Workspace) EditHierarchy(
	name string, edit func(*hierarchy.Hierarchy) (*hierarchy.Hierarchy, error),
) (h *hierarchy.Hierarchy, err error) {
	apply := func() error {
		if h, err = w.Hierarchy(name); err != nil {
			return err
		}
		if h, err = edit(h); err != nil {
			return err
		}
		return w.checkHierarchy(name, h)
	}
	if err := apply(); err != nil { // a mistake should not even make the workspace
		return nil, err
	}
	err = w.change(func() error {
		if err := apply(); err != nil {
			return err
		}
		return w.write(w.path(Hierarchy, name), h.Write)
	})
	return h, err
}
