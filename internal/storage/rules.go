package storage

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"github.com/tagloom/tagloom/nerlib/rules"
)

// rulesVersion is the format version of rules files. Version 1 had no checksum.
const rulesVersion = 2

// A file of rules is two lines of JSON: this header, and the complete rules, with the words of their lists.
type rulesHeader struct {
	Format int          `json:"format"`
	Rules  []rules.Rule `json:"rules"`
	Origin *Origin      `json:"origin,omitempty"`
	CRC32  uint32       `json:"crc32"` // of the second line
}

// A RulesItem describes stored rules.
type RulesItem struct {
	Name  string       `json:"name"`
	Rules []rules.Rule `json:"rules"`
}

// PutRules stores rules under a name. It refuses to overwrite rules of which the workspace has the only copy.
func (w *Workspace) PutRules(name string, r *rules.Rules) error {
	if err := w.CheckName(Rules, name); err != nil {
		return err
	}
	var whole bytes.Buffer
	if err := json.NewEncoder(&whole).Encode(r); err != nil {
		return err
	}
	return w.change(func() error {
		old, text, err := w.readRules(name, true)
		if err == nil && !w.replace && !w.mayReplace(old.Origin, w.origin) && !bytes.Equal(text, whole.Bytes()) {
			return refusal("this would replace the rules %s, and the workspace may have their only copy", name)
		}
		return w.write(w.path(Rules, name), func(out io.Writer) error {
			header := rulesHeader{rulesVersion, r.List(), w.origin.absolute(), crc32.ChecksumIEEE(whole.Bytes())}
			return errors.Join(writeChecksummed(out, header), writeAll(&whole)(out))
		})
	})
}

// Rules returns stored rules.
func (w *Workspace) Rules(name string) (*rules.Rules, error) {
	header, text, err := w.readRules(name, true)
	if err != nil {
		return nil, err
	}
	r := &rules.Rules{}
	if r.UnmarshalJSON(text) != nil || !slices.Equal(r.List(), header.Rules) {
		return nil, inFile(w.path(Rules, name), errDamaged)
	}
	return r, nil
}

// readRules returns the header, and if whole is set the line of the rules too.
func (w *Workspace) readRules(name string, whole bool) (header rulesHeader, text []byte, err error) {
	f, err := w.open(Rules, name)
	if err != nil {
		return header, nil, err
	}
	defer f.Close()
	in := bufio.NewReader(f)
	line, _ := in.ReadBytes('\n') // a short line does not decode
	err = decodeUpTo(rulesVersion, line, &header)
	if err == nil && header.Format >= rulesVersion && !bytes.Contains(line, []byte(checksumKey)) {
		err = errDamaged
	}
	if err != nil || !whole {
		return header, nil, inFile(f.Name(), err)
	}
	text, err = io.ReadAll(in)
	if err == nil && (!bytes.HasSuffix(text, []byte("\n")) || header.Format >= rulesVersion && crc32.ChecksumIEEE(text) != header.CRC32) {
		err = errDamaged
	}
	return header, text, inFile(f.Name(), err)
}
