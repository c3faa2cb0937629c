//go:build unix

package kernel

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/nerlib/workspace"
)

const promptMagic = "%%tagloom\n"

var (
	fetchedInGo = regexp.MustCompile(`nb\.(Corpus|Hierarchy|Model)\("([^":]+)`)
	storedInGo  = regexp.MustCompile(`\.Name = "([^"]+)"`)
)

// runAlone runs a lesson's commands in a fresh workspace and folder. It does not compile the Go cells, which have already run in
// a kernel of their own, but checks that what they fetch by name is there by then.
func runAlone(t *testing.T, cells []cell, course string, env []string) error {
	dir := t.TempDir()
	fresh := filepath.Join(dir, ".tagloom")
	w, err := workspace.Open(fresh)
	if err != nil {
		return err
	}
	madeInGo := map[string]bool{}
	for _, c := range cells {
		if rest, ok := strings.CutPrefix(c.code, "%%writefile "); ok {
			name, content, _ := strings.Cut(rest, "\n")
			write(t, filepath.Join(dir, name), []byte(content+"\n"))
			continue
		}
		lines, isPrompt := strings.CutPrefix(c.code, promptMagic)
		if !isPrompt {
			for _, match := range fetchedInGo.FindAllStringSubmatch(c.code, -1) {
				kind, name := workspace.Kind(strings.ToLower(match[1])), match[2]
				_, err := w.Hierarchy(name) // it may be ready-made
				if !w.Has(kind, name) && !madeInGo[name] && (kind != workspace.Hierarchy || err != nil) {
					return fmt.Errorf("a Go cell needs the %s %q, which the lesson has not made", kind, name)
				}
			}
			for _, match := range storedInGo.FindAllStringSubmatch(c.code, -1) {
				madeInGo[match[1]] = true
			}
			continue
		}
		for line := range strings.SplitSeq(lines, "\n") {
			if err := lendCaches(course, fresh); err != nil {
				return err
			}
			if strings.HasPrefix(line, "annotate ") {
				line += "\nq"
			}
			cmd := tagloom()
			cmd.Dir, cmd.Stdin = dir, strings.NewReader(line+"\n")
			cmd.Env = append(append(cmd.Env, env...), workspaceVariable+"="+fresh)
			if _, stderr, err := outcome(cmd); err != nil {
				return fmt.Errorf("%s: %w\n%s", line, err, stderr)
			}
		}
	}
	return nil
}

// lendCaches links what one workspace has computed into another, so that nothing is trained twice. These files have no names:
// they are found by a hash of their inputs, which a lesson must therefore make itself. Any command may delete the unused ones.
func lendCaches(from, to string) error {
	for _, folder := range []string{"store", "jobs", "states"} {
		err := fs.WalkDir(os.DirFS(from), folder, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir():
				return os.MkdirAll(filepath.Join(to, name), 0o700)
			}
			if err := os.Link(filepath.Join(from, name), filepath.Join(to, name)); !errors.Is(err, fs.ErrExist) {
				return err
			}
			return nil
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

var makers = map[string]*regexp.Regexp{
	"corpus":    regexp.MustCompile(`(?m)^(?:load |derive |annotate |\w+\.Name = ")([\w-]+).*`),
	"model":     regexp.MustCompile(`(?m)^(?:train|import) (\S+).*`),
	"hierarchy": regexp.MustCompile(`(?m)^hierarchy (?:copy|load|new|suggest) (\S+).*`),
	"rules":     regexp.MustCompile(`(?m)^rules (\S+).*`),
	"run":       regexp.MustCompile(`(?m)^experiment \w+ (\S+).*`),
	"file":      regexp.MustCompile(`(?m)^(?:%%writefile|.* --out) (\S+).*`),
}

// namesMade maps each kind and name that cells store, such as "corpus mine", to the line that does so.
func namesMade(cells []cell) map[string]string {
	made := map[string]string{}
	for kind, maker := range makers {
		for _, match := range maker.FindAllStringSubmatch(allCode(cells), -1) {
			made[kind+" "+match[1]] = match[0]
		}
	}
	return made
}

// Lessons share a workspace and may be run in any order, so a name must mean the same in all of them.
func TestLessonsDoNotOverwriteEachOther(t *testing.T) {
	earlier := map[string]string{}
	for _, file := range lessonFiles(t) {
		n := readNotebook(t, file)
		for _, code := range solutionCode(n.prose) {
			n.cells = append(n.cells, cell{code: code})
		}
		for name, line := range namesMade(n.cells) {
			if other, ok := earlier[name]; ok && other != line {
				t.Errorf("%s makes the %s by %q, and an earlier lesson by %q", filepath.Base(file), name, line, other)
			}
			earlier[name] = line
		}
	}
}
