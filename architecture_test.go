package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// eachSource parses every hand-written Go file but the tests.
func eachSource(t *testing.T, visit func(folder string, file *ast.File, at func(ast.Node) token.Position)) {
	t.Helper()
	files := token.NewFileSet()
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(files, name, nil, parser.ParseComments)
		if err == nil && !ast.IsGenerated(file) {
			visit(path.Dir(filepath.ToSlash(name)), file, func(n ast.Node) token.Position { return files.Position(n.Pos()) })
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// The statement before a condition may declare what the condition tests, or make the call whose error it tests.
func TestNoConditionHidesAnAssignment(t *testing.T) {
	isError := func(e ast.Expr) bool { name, ok := e.(*ast.Ident); return ok && strings.HasPrefix(name.Name, "err") }
	plain := func(before ast.Stmt) bool {
		assignment, ok := before.(*ast.AssignStmt)
		return before == nil || ok && (assignment.Tok == token.DEFINE || len(assignment.Rhs) == 1 && slices.ContainsFunc(assignment.Lhs, isError))
	}
	eachSource(t, func(_ string, file *ast.File, at func(ast.Node) token.Position) {
		for n := range ast.Preorder(file) {
			var before ast.Stmt
			switch n := n.(type) {
			case *ast.IfStmt:
				before = n.Init
			case *ast.SwitchStmt:
				before = n.Init
			}
			if !plain(before) {
				t.Errorf("%s: give this statement a line of its own", at(before))
			}
		}
	})
}

// The library names an option by a message.Option, which each front spells in its own way.
func TestTheLibraryNamesNoFlag(t *testing.T) {
	flag := regexp.MustCompile(`(^|[ (])--[a-z]|\b(Config|Options|Job|Hiding|TrainOptions)\.[A-Z]`)
	eachSource(t, func(folder string, file *ast.File, at func(ast.Node) token.Position) {
		_, firstFront := roomOf("internal/command")
		if _, level := roomOf(folder); level >= firstFront || folder == "internal/message" {
			return
		}
		for n := range ast.Preorder(file) {
			literal, ok := n.(*ast.BasicLit)
			if !ok || literal.Kind != token.STRING || strings.HasPrefix(path.Base(at(n).Filename), "slurm") { // those are sbatch's
				continue
			}
			if text, _ := strconv.Unquote(literal.Value); flag.MatchString(text) && !strings.Contains(text, "var(--") {
				t.Errorf("%s: %s names an option in words; use a message.Option", at(n), literal.Value)
			}
		}
	})
}

// rooms lists folders from the bottom up. A package imports only from its own room, and from earlier lines.
var rooms = [][]string{
	{"internal/message", "internal/memory", "internal/count", "internal/live", "internal/download", "internal/browsertest"},
	{"internal/text", "internal/httpguard"},
	{"hierarchy", "internal/hub", "internal/widget"},
	{"internal/files", "internal/outfile"},
	{"internal/partial"},
	{"data"},
	{"internal/dataset"},
	{"internal/tables", "internal/office"},
	{"internal/codec"},
	{"data/format", "data/vectors", "data/clinic"},
	{"data/catalog"},
	{"nerlib/internal/simd", "nerlib/score", "nerlib/internal/overlap", "nerlib/internal/pattern", "nerlib/internal/spares"},
	{"nerlib/internal/scoring", "nerlib/internal/block", "nerlib/internal/checkpoint"},
	{"nerlib/internal/names", "nerlib/internal/sparse"},
	{"nerlib/internal/ruleset", "nerlib/internal/transition"},
	{"nerlib/rules"},
	{"nerlib/crf", "nerlib/internal/nn", "nerlib/internal/subword", "nerlib/internal/transformer", "nerlib/internal/statecache"},
	{"nerlib/internal/pretrained", "nerlib/internal/fastcrf"},
	{"nerlib/internal/archive", "nerlib/internal/encoder"},
	{"nerlib/internal/lattice", "nerlib/internal/train"},
	{"nerlib/internal/tagger", "nerlib/internal/exact", "nerlib/internal/gold", "nerlib/internal/doubt"},
	{"nerlib/internal/neural", "nerlib/internal/maxent", "nerlib/internal/foreign", "nerlib/internal/hierplus", "nerlib/internal/calibrate"},
	{"nerlib/internal/redact"},
	{"nerlib/internal/markup"},
	{"nerlib/internal/batch"},
	{"nerlib/internal/model", "nerlib/internal/effects"},
	{"nerlib/internal/plan"},
	{"nerlib/internal/fit", "nerlib/internal/view", "nerlib/internal/probe"},
	{"nerlib"},
	{"nerlib/general"},
	{"internal/storage"},
	{"nerlib/workspace"},
	{"internal/annotation", "nerlib/general/build"},
	{"nerlib/experiment", "nerlib/whatif", "nerlib/annotate", "nerlib/serve"},
	{"plots"},
	{"plots/page"},
	{"internal/layout"},
	{"plots/report", "internal/annotator", "internal/hierarchyeditor"},
	{"internal/command", "internal/render"},
	{"repl", "kernel"},
	{".", "bench", "notebooks"},
}

// strangers are rooms that must know nothing of another, though it lies below them.
var strangers = map[string][]string{
	"nerlib/crf":              {"hierarchy", "data"},
	"nerlib/internal/simd":    {"hierarchy", "data"},
	"nerlib/internal/nn":      {"hierarchy", "data"},
	"nerlib/internal/encoder": {"hierarchy", "nerlib/crf"},
	"nerlib/internal/lattice": {"nerlib/internal/nn", "nerlib/internal/encoder"},
	"nerlib/internal/train":   {"hierarchy", "data", "nerlib/crf", "nerlib/internal/encoder"},
}

// roomOf returns the nearest listed folder around a package, and its line.
func roomOf(folder string) (string, int) {
	for level, line := range rooms {
		if slices.Contains(line, folder) {
			return folder, level
		}
	}
	return roomOf(path.Dir(folder))
}

func TestImportsRunOneWay(t *testing.T) {
	eachSource(t, func(folder string, file *ast.File, at func(ast.Node) token.Position) {
		room, level := roomOf(folder)
		if room == "nerlib" && folder != room {
			t.Errorf("%s has no place among the rooms", folder)
		}
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "github.com/tagloom/tagloom/")
			if !ours {
				continue
			}
			other, otherLevel := roomOf(imported)
			if other != room && otherLevel >= level || slices.Contains(strangers[room], other) {
				t.Errorf("%s: %s may not import %s", at(spec), folder, imported)
			}
		}
	})
}
