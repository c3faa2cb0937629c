package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const runsFolder, runSuffix = "runs", ".run.json"

func (w *Workspace) runPath(name string) string {
	return filepath.Join(w.dir, runsFolder, name+runSuffix)
}

// CheckName reports why a run could not have this name, if there is a reason.
func (RunStore) CheckName(name string) error {
	if checkName(Model, name) != nil {
		return fmt.Errorf("%q cannot name a run", name)
	}
	return nil
}

// Names returns the sorted names of the stored runs.
func (s RunStore) Names() (names []string) {
	entries, _ := os.ReadDir(filepath.Join(s.w.dir, runsFolder)) // no folder, no names
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), runSuffix); ok {
			names = append(names, name)
		}
	}
	return names
}

func (w *Workspace) readRun(name string) (record runRecord, err error) {
	if err := w.Runs().CheckName(name); err != nil {
		return record, err
	}
	text, err := os.ReadFile(w.runPath(name))
	if err != nil {
		return record, err
	}
	return record, inFile(w.runPath(name), decode(text, &record))
}
