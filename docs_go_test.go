package main

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// snippetScope is what a Go block may use without declaring it.
const snippetScope = `package snippets

import (
	"context"
	"fmt"
	"io"

	"MODULE/data"
	"MODULE/data/catalog"
	"MODULE/data/clinic"
	"MODULE/data/format"
	"MODULE/data/vectors"
	"MODULE/hierarchy"
	"MODULE/kernel/nb"
	"MODULE/nerlib"
	"MODULE/nerlib/experiment"
	"MODULE/nerlib/general"
	"MODULE/nerlib/serve"
	"MODULE/nerlib/whatif"
	"MODULE/nerlib/workspace"
	"MODULE/plots"
	"MODULE/plots/report"
)

var (
	ctx                       context.Context
	w                         *workspace.Workspace
	m                         *nerlib.Model
	h                         *hierarchy.Hierarchy
	corpus, politics, science *data.Corpus
	text                      string
	secret                    []byte
	out                       io.Writer
)
`

// TestTheDocsGoCompiles type-checks the Go blocks, and looks up the names such as `nerlib.Train` and `Options.Exact` in the prose.
func TestTheDocsGoCompiles(t *testing.T) {
	pages, source := docPages(t), strings.ReplaceAll(snippetScope, "MODULE", "github.com/tagloom/tagloom")
	for _, p := range pages {
		for _, b := range p.blocks {
			if b.language != "go" {
				continue
			}
			statements := b.text
			if declarations, rest, isCell := strings.Cut(b.text, "%%\n"); isCell {
				statements = strings.Repeat("\n", strings.Count(declarations, "\n")+1) + rest
			}
			source += fmt.Sprintf("func _() {\n//line %s:%d\n%s}\n", p.path, b.line+1, statements)
		}
	}
	imports := typeCheck(t, source).Imports()
	for _, p := range pages {
		if p.path == "docs/architecture.md" { // it names internal packages too
			continue
		}
		for _, name := range regexp.MustCompile("`(\\w+)\\.([A-Z]\\w*[a-z]\\w*)[`(]").FindAllStringSubmatch(p.text, -1) {
			owner, member := name[1], name[2]
			if owner == "m" {
				owner = "Model"
			}
			if !slices.ContainsFunc(imports, func(pkg *types.Package) bool { return declares(pkg, owner, member) }) {
				t.Errorf("%s: there is no %s.%s", p.path, owner, member)
			}
		}
	}
}

// declares reports whether owner is the package or one of its types, and has the member.
func declares(pkg *types.Package, owner, member string) bool {
	if pkg.Name() == owner {
		return pkg.Scope().Lookup(member) != nil
	}
	named := pkg.Scope().Lookup(owner)
	if named == nil {
		return false
	}
	found, _, _ := types.LookupFieldOrMethod(named.Type(), true, pkg, member)
	return found != nil
}

// typeCheck reports a file's errors, other than unused variables and imports. It reads the imports from the build cache.
func typeCheck(t *testing.T, source string) *types.Package {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "snippets.go", source, 0)
	check(t, err)
	list := exec.Command("go", "list", "-export", "-f", "{{.ImportPath}}={{.Export}}")
	for _, spec := range file.Imports {
		list.Args = append(list.Args, strings.Trim(spec.Path.Value, `"`))
	}
	list.Stderr = os.Stderr
	listed, err := list.Output()
	check(t, err)
	compiled := map[string]string{}
	for line := range strings.Lines(string(listed)) {
		path, export, _ := strings.Cut(strings.TrimSpace(line), "=")
		compiled[path] = export
	}
	config := types.Config{
		Importer: importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) }),
		Error: func(err error) {
			if !strings.Contains(err.Error(), "and not used") {
				t.Error(err)
			}
		},
	}
	pkg, _ := config.Check("snippets", files, []*ast.File{file}, nil) // Error has had them all
	return pkg
}
