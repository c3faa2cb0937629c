package main

import (
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestSourceHoldsEveryPackage(t *testing.T) {
	const files = `{{if ne .Name "main"}}{{$dir := slice .ImportPath (len .Module.Path)}}
		{{range .GoFiles}}{{$dir}}/{{.}} {{end}}    {{range .IgnoredGoFiles}}{{$dir}}/{{.}} {{end}}
		{{range .SFiles}}{{$dir}}/{{.}} {{end}}     {{range .IgnoredOtherFiles}}{{$dir}}/{{.}} {{end}}
		{{range .EmbedFiles}}{{$dir}}/{{.}} {{end}} {{end}}`
	listed, err := exec.Command("go", "list", "-f", files, "./...").Output()
	if err != nil || !strings.Contains(string(listed), "/kernel/nb/nb.go") {
		t.Fatalf("go list: %v\n%s", err, listed)
	}
	for name := range strings.FieldsSeq(string(listed)) {
		if _, err := fs.Stat(source, name[1:]); err != nil && !strings.HasSuffix(name, "_test.go") {
			t.Errorf("no pattern in source.go matches %s", name[1:])
		}
	}
}

func TestSourceHoldsNoTestsOrDocs(t *testing.T) {
	err := fs.WalkDir(source, ".", func(name string, _ fs.DirEntry, err error) error {
		if base := filepath.Base(name); strings.HasSuffix(base, "_test.go") || base == "testdata" || base == "docs" {
			t.Errorf("%s is embedded", name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
