package storage

import (
	"os"
	"path/filepath"
	"strings"
)

const historyLines = 1000

func (w *Workspace) historyPath() string { return filepath.Join(w.dir, stateFolder, "history") }

// History returns the last thousand lines typed at the prompt, oldest first.
func (w *Workspace) History() []string {
	text, _ := os.ReadFile(w.historyPath()) // no file, no history
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
}

// AddHistory adds a line to the history, unless it is the last one already.
func (w *Workspace) AddHistory(line string) error {
	return w.change(func() error {
		lines := w.History()
		if len(lines) > 0 && lines[len(lines)-1] == line {
			return nil
		}
		lines = append(lines[max(0, len(lines)+1-historyLines):], line)
		return w.write(w.historyPath(), writeBytes([]byte(strings.Join(lines, "\n")+"\n")))
	})
}
