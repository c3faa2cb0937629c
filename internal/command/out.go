package command

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/outfile"
	"github.com/tagloom/tagloom/plots/page"
)

// tabular are the commands whose results are tables, and which so take --out.
var tabular = []string{"catalog", "stats", "show", "hierarchy show", "hierarchy check", "hierarchy diff", "hierarchy suggest",
	"eval", "score", "compare", "marginals", "explain", "collisions", "errors", "suspects", "features", "whatif", "diff", "list"}

// formatOf returns the format that a file's extension names.
func formatOf(path string) string {
	return strings.NewReplacer("markdown", "md", "latex", "tex", "html", "html", "htm", "html").
		Replace(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
}

var tablesFlag = Flag{Name: "out", Value: "FILE", Help: "Write the result to this .md, .csv, .tex or .html file.",
	Complete: Paths, check: checkTablesPath}

func checkTablesPath(path string) error {
	if !slices.Contains([]string{"md", "csv", "tex", "html"}, formatOf(path)) {
		return fmt.Errorf("%s should end in .md, .csv, .tex or .html", path)
	}
	return nil
}

// withOut lets the tabular commands write their pages to a file.
func (t Table) withOut() Table {
	for i, command := range t {
		if _, has := command.flag("out"); has || !slices.Contains(tabular, command.Name) {
			continue
		}
		t[i].Flags = append(slices.Clip(command.Flags), tablesFlag)
		t[i].Run = func(c *Call) (*Result, error) {
			if !c.Has("out") {
				return command.Run(c)
			}
			if _, err := c.outPath(); err != nil { // before the work
				return nil, err
			}
			result, err := command.Run(c)
			if err != nil {
				return result, err
			}
			return c.writePage(result.Page)
		}
	}
	return t
}

// writePage writes a page to --out, and passes its warnings on.
func (c *Call) writePage(shown page.Page) (*Result, error) {
	path, err := c.outPath()
	if err != nil {
		return nil, err
	}
	shown, result := shown.Spelt(c.flagOf), wrote(c)
	result.Page = append(result.Page, warningsIn(shown)...)
	title := strings.Join(append([]string{c.command.Name}, c.Args...), " ")
	return orError(result, outfile.Save(c, path, func(w io.Writer) error { return shown.Write(w, formatOf(path), title) }))
}

func warningsIn(shown page.Page) page.Page {
	return slices.DeleteFunc(slices.Clone(shown), func(b page.Block) bool { _, isWarning := b.(page.Warning); return !isWarning })
}

func orError(result *Result, err error) (*Result, error) {
	if err != nil {
		return nil, err
	}
	return result, nil
}

func wrote(c *Call) *Result {
	result := done(struct {
		Out string `json:"out"`
	}{c.Flag("out")}, "Wrote %s.", c.Flag("out"))
	if c.Flag("out") == "/dev/stdout" { // the line would end up in the file
		result.Page = nil
	}
	return result
}

// outPath returns --out, unless writing there would overwrite one of the
// command's inputs, given as files, folders or globs, a file of the workspace, or one that tagloom did not write.
func (c *Call) outPath(inputs ...string) (string, error) { return c.pathToWrite("out", inputs...) }

// pathToWrite is outPath for any flag.
func (c *Call) pathToWrite(flag string, inputs ...string) (string, error) {
	path := expandHome(c.Flag(flag))
	if c.Storage().Owns(path) {
		return "", fmt.Errorf("--%s %s lies among the workspace's own files; choose another place", flag, path)
	}
	if _, err := os.Stat(filepath.Dir(filepath.Clean(path))); err != nil {
		return "", fmt.Errorf("--%s %s: there is no folder %s", flag, path, filepath.Dir(filepath.Clean(path)))
	}
	if slices.ContainsFunc(append(inputs, c.scripts...), func(input string) bool { return isAmong(path, input) }) {
		return "", fmt.Errorf("--%s %s would overwrite this command's own input; choose another place", flag, path)
	}
	if c.replace {
		return path, nil
	}
	return path, outfile.CheckReplace(path)
}

// isAmong reports whether a path exists, and is or lies in what a file, a folder or a glob names.
func isAmong(path, pattern string) bool {
	resolved, errResolve := filepath.EvalSymlinks(path)
	resolved, errAbs := filepath.Abs(resolved)
	matches, _ := filepath.Glob(expandHome(pattern))
	return errResolve == nil && errAbs == nil && slices.ContainsFunc(append(matches, expandHome(pattern)), func(match string) bool {
		info, err := os.Stat(match)
		return err == nil && within(resolved, info)
	})
}

// within reports whether path is the given file, or lies in it.
func within(path string, file os.FileInfo) bool {
	if info, err := os.Stat(path); err == nil && os.SameFile(info, file) {
		return true
	}
	return filepath.Dir(path) != path && within(filepath.Dir(path), file)
}
