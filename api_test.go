package main

import (
	"flag"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"
)

var rewriteAPI = flag.Bool("rewrite-api", false, "write api.txt anew")

// publicAPI returns a line for each exported function, method and type that a program can import.
func publicAPI(t *testing.T) (lines []string) {
	eachSource(t, func(folder string, file *ast.File, _ func(ast.Node) token.Position) {
		if file.Name.Name == "main" || slices.Contains(strings.Split(folder, "/"), "internal") {
			return
		}
		for _, declaration := range file.Decls {
			switch d := declaration.(type) {
			case *ast.FuncDecl:
				receiver := ""
				if d.Recv != nil {
					receiver = strings.TrimPrefix(types.ExprString(d.Recv.List[0].Type), "*") + "."
				}
				if d.Name.IsExported() && (receiver == "" || token.IsExported(receiver)) {
					lines = append(lines, folder+": func "+receiver+d.Name.Name+strings.TrimPrefix(types.ExprString(d.Type), "func")+"\n")
				}
			case *ast.GenDecl:
				for _, spec := range d.Specs {
					if named, ok := spec.(*ast.TypeSpec); ok && named.Name.IsExported() {
						lines = append(lines, folder+": type "+named.Name.Name+"\n")
					}
				}
			}
		}
	})
	slices.Sort(lines)
	return slices.Compact(lines)
}

// A change to the public API must show in review, as a change to api.txt.
func TestThePublicAPIIsAsListed(t *testing.T) {
	now := publicAPI(t)
	if *rewriteAPI {
		if err := os.WriteFile("api.txt", []byte(strings.Join(now, "")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	content, err := os.ReadFile("api.txt")
	if err != nil {
		t.Fatal(err)
	}
	listed := slices.Collect(strings.Lines(string(content)))
	for _, line := range slices.Concat(now, listed) {
		if slices.Contains(now, line) != slices.Contains(listed, line) {
			t.Errorf("api.txt and the code differ in %sIf that is meant, run: go test . -run PublicAPI -rewrite-api", line)
		}
	}
}
