package batch

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// journalName is the file in which an unfinished folder lists what is done.
// A line has a hash of an input, a hash of its output's size and time, and that output's path.
const journalName = ".tagloom-done"

// A journal lets a job go on where an earlier run of it stopped.
type journal struct {
	folder string
	key    string            // of all that decides a file's content, but for its input
	done   map[string]string // by an earlier run: the path of each output that is still as it was, by the hash of its input
	file   *os.File
}

func openJournal(folder, key string) journal {
	j := journal{folder: folder, key: key, done: map[string]string{}}
	earlier, _ := os.ReadFile(filepath.Join(folder, journalName)) // without it, all is done again
	for line := range strings.Lines(string(earlier)) {
		var input, output, relative string
		if _, err := fmt.Sscanf(line, "%s %s %q", &input, &output, &relative); err != nil || !filepath.IsLocal(relative) {
			continue
		}
		if info, err := os.Stat(filepath.Join(folder, relative)); err == nil && stateOf(info) == output {
			j.done[input] = filepath.Join(folder, relative)
		}
	}
	return j
}

func hash(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }

// stateOf returns a hash that changes whenever a file does.
func stateOf(info fs.FileInfo) string {
	return hash(fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
}

func (j *journal) entry(s *source) string {
	return hash(fmt.Sprintf("%s %q %s", j.key, s.relative, stateOf(s.info)))
}

// has reports whether an earlier run has done a file.
func (j *journal) has(s *source) bool { return len(j.done) > 0 && j.done[j.entry(s)] != "" }

func (j *journal) add(s *source, path string) (err error) {
	if j.file == nil {
		if j.file, err = os.OpenFile(filepath.Join(j.folder, journalName), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
			return err
		}
	}
	info, errInfo := os.Stat(path)
	relative, errPath := filepath.Rel(j.folder, path)
	if err := cmp.Or(errInfo, errPath); err != nil {
		return err
	}
	_, err = fmt.Fprintf(j.file, "%s %s %q\n", j.entry(s), stateOf(info), relative)
	return err
}

func (j *journal) close() {
	if j.file != nil {
		_ = j.file.Close() // a line that is lost only has its file done again
	}
	j.file = nil
}

// finish removes the journal.
func (j *journal) finish() error {
	j.close()
	if err := os.Remove(filepath.Join(j.folder, journalName)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
