package kernel

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

//go:embed go.sh
var goWrapper []byte

func digest(parts ...string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

// eachSourceFile visits, in order, the files that cells are compiled from.
func eachSourceFile(source fs.FS, visit func(name string, content []byte) error) error {
	return fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (name == lessonsDir || entry.Name() == "testdata"):
			return fs.SkipDir
		case entry.IsDir() || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		content, err := fs.ReadFile(source, name)
		if err != nil {
			return err
		}
		return visit(name, content)
	})
}

func hashSource(source fs.FS) (string, error) {
	hash := sha256.New()
	hash.Write(goWrapper)
	err := eachSourceFile(source, func(name string, content []byte) error {
		fmt.Fprintf(hash, "%q %d\n", name, len(content))
		_, err := hash.Write(content)
		return err
	})
	return fmt.Sprintf("%.8x", hash.Sum(nil)), err
}

// unpack fills the release's folder:
//
//	tagloom/   the module
//	cell/      the go.mod and go.sum that each notebook starts from
//	bin/go     the wrapper of the go command
func (s *setup) unpack(ctx context.Context) error {
	err := s.once(ctx, s.release, func() error {
		s.dropOldReleases()
		write := func(name string, content []byte, mode fs.FileMode) error {
			path := filepath.Join(s.release, filepath.FromSlash(name))
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				return err
			}
			return os.WriteFile(path, content, mode)
		}
		if err := write("bin/go", goWrapper, 0o755); err != nil {
			return err
		}
		return eachSourceFile(s.source, func(name string, content []byte) error {
			if err := write("tagloom/"+name, content, 0o444); err != nil {
				return err
			}
			switch name {
			case "go.mod":
				return write("cell/go.mod", cellModule(string(content), filepath.Join(s.release, "tagloom")), 0o644)
			case "go.sum":
				return write("cell/go.sum", content, 0o644)
			}
			return nil
		})
	})
	if err == nil {
		_ = os.Chtimes(s.release, time.Time{}, time.Now()) // in use; see dropOldReleases
	}
	return err
}

// cellModule turns tagloom's go.mod into that of a program that imports tagloom from dir.
// GoNB watches every file of a module that a one-line replace names, which this
// source, never changing, does not need; hence the block.
func cellModule(goMod, dir string) []byte {
	return fmt.Appendf(nil, "%s\nrequire %s v0.0.0\n\nreplace (\n\t%[2]s => %q\n)\n",
		strings.Replace(goMod, "module "+module, "module cell", 1), module, dir)
}

// dropOldReleases removes the source of binaries that have not started a kernel for months.
func (s *setup) dropOldReleases() {
	const unused = 90 * 24 * time.Hour
	parent := filepath.Dir(s.release)
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && entry.IsDir() && time.Since(info.ModTime()) > unused {
			dir := filepath.Join(parent, entry.Name())
			if os.Remove(filepath.Join(dir, marker)) == nil {
				_ = os.RemoveAll(dir)
			}
		}
	}
}

// exported returns the names that the module's public packages of some name export.
func (s *setup) exported(pkg string) (names []string) {
	_ = eachSourceFile(s.source, func(name string, content []byte) error {
		if path.Base(path.Dir(name)) != pkg || strings.Contains(name, "internal/") || path.Ext(name) != ".go" {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, content, parser.SkipObjectResolution)
		if err != nil || !ast.FileExports(file) {
			return err
		}
		for node := range ast.Preorder(file) {
			switch declared := node.(type) {
			case *ast.FuncDecl:
				if declared.Recv == nil {
					names = append(names, declared.Name.Name)
				}
			case *ast.TypeSpec:
				names = append(names, declared.Name.Name)
			}
		}
		return nil
	}) // it is embedded, and compiles
	return names
}
