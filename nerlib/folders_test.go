package nerlib

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/internal/message"
)

// contentOf reads all the files under a folder.
func contentOf(t *testing.T, folder string) fileSet {
	t.Helper()
	all := fileSet{}
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, e fs.DirEntry, err error) error {
		if err == nil && e.Type().IsRegular() {
			content, _ := os.ReadFile(filepath.Join(folder, path))
			all[path] = string(content)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

var mixedFolder = fileSet{
	"a.txt": "Ilsa left.", "a.ann": "T1\tPER 0 4\tIlsa\n", "b/a.txt": inUTF16("Ilsa é"), "b/c/notes.md": "# Ilsa\n", ".draft": "Ilsa",
	"manifest.json": `{"by": "Ilsa", "n": 3}`, "scan.pdf": "%PDF Ilsa", "t.csv": "id,notes\n1,Ilsa\n", "empty": "", ".git/x": "Ilsa",
	"late.txt": strings.Repeat("Ilsa left. ", 30_000) + "\xff",
}

func TestEveryFileOfAFolderIsDoneOrNamed(t *testing.T) {
	job := format.Job{Path: mixedFolder.save(t), Out: filepath.Join(t.TempDir(), "out"), Columns: []string{"notes"}}
	_, err := runJob(t.Context(), job, true)
	for _, name := range []string{"4 of 10", "a.ann", "manifest.json", "scan.pdf", "late.txt"} {
		if err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%v lacks %s", err, name)
		}
	}
	job.SkipUnreadable = true
	outcome, err := runJob(t.Context(), job, true)
	if err != nil || outcome.Files != 6 || outcome.Resumed != 6 || len(outcome.Skipped) != 4 {
		t.Errorf("%+v, %v", outcome, err)
	}
	want := fileSet{"a.txt": "[Name] left.", "b/a.txt": inUTF16("[Name] é"), "b/c/notes.md": "# [Name]\n", ".draft": "[Name]",
		"t.csv": "id,notes\n1,[Name]\n", "empty": ""}
	if got := contentOf(t, job.Out); !maps.Equal(got, want) {
		t.Errorf("it wrote %.60q", got)
	}

	job.Out, job.Columns = filepath.Join(t.TempDir(), "all.jsonl"), nil
	outcome, err = runJob(t.Context(), job, false)
	if got := contentOf(t, filepath.Dir(job.Out))["all.jsonl"]; err != nil || outcome.Files != 6 || !strings.Contains(got, `"# Ilsa\n"`) {
		t.Errorf("in one file: %+v, %v", outcome, err)
	}
}

func TestAStoppedFolderGoesOnWithWhatHasNotChanged(t *testing.T) {
	job := format.Job{Path: fileSet{"a": "Ilsa", "b": "Ilsa", "c": "Ilsa", "d": "Ilsa"}.save(t), Out: t.TempDir()}
	stopAfterThree := func() {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		stopping, begun := job, 0
		stopping.Progress = func(float64) {
			if begun++; begun == 4 {
				stop()
			}
		}
		if _, err := runJob(ctx, stopping, true); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
	}
	stopAfterThree()
	if err := os.WriteFile(filepath.Join(job.Path, "a"), []byte("Ilsa left"), 0o600); err != nil {
		t.Fatal(err)
	}
	outcome, err := runJob(t.Context(), job, true)
	if got := contentOf(t, job.Out); err != nil || outcome.Resumed != 2 ||
		!maps.Equal(got, fileSet{"a": "[Name] left", "b": "[Name]", "c": "[Name]", "d": "[Name]"}) {
		t.Errorf("%+v, %v, %q", outcome, err, got)
	}
	stopAfterThree()
	other := must(titled().NewRedactingStream(Options{Hiding: &Hiding{Numbered: true}}))
	if outcome, err := other.Run(t.Context(), job); err != nil || outcome.Resumed != 0 {
		t.Errorf("with another tagger: %+v, %v", outcome, err)
	}
}

func TestOutNeverReplacesAnInputOrMisnamesAFile(t *testing.T) {
	given := fileSet{"in/a.txt": "Ilsa", "in/a.ann": "T1\tPER 0 4\tIlsa\n", "in/in/a.txt": "Ilsa", "t.csv": "id,notes\n1,Ilsa\n",
		"linked/x": ""}
	t.Chdir(given.save(t))
	if err := errors.Join(os.Symlink("in/a.txt", "link.txt"), os.Symlink("../in/in", "linked/in")); err != nil {
		t.Skip(err)
	}
	notes := []string{"notes"}
	for _, c := range []struct {
		job  format.Job
		want string
	}{
		{format.Job{Path: "in/a.txt", Out: "link.txt"}, "own input"},
		{format.Job{Path: "in/a.ann", Out: "in/a.txt"}, "own input"},
		{format.Job{Path: "in", Out: "in/a.txt"}, "own input"},
		{format.Job{Path: "in", Out: "in", Format: "brat"}, "own input"},
		{format.Job{Path: "in", Out: "in/"}, "own input"},
		{format.Job{Path: "in", Out: "in/new"}, "own input"},
		{format.Job{Path: "in", Out: "."}, "own input"},
		{format.Job{Path: "in/*.txt", Out: "in"}, "own input"},
		{format.Job{Path: "in/i*", Out: "linked"}, "own input"},
		{format.Job{Path: "in/a.txt", Out: "x.docx"}, "what works is .jsonl"},
		{format.Job{Path: "in", Out: "x.PDF.gz"}, "what works is .jsonl"},
		{format.Job{Path: "in/a.txt", Out: "x.csv"}, "what works is .jsonl"},
		{format.Job{Path: "t.csv", Out: "x.jsonl", Columns: notes}, "keep its extension"},
		{format.Job{Path: "t.csv", Out: "x.tsv", Columns: notes}, "keep its extension"},
	} {
		_, err := runJob(t.Context(), c.job, true)
		if got := contentOf(t, "."); err == nil || !strings.Contains(err.Error(), c.want) || !maps.Equal(got, given) {
			t.Fatalf("%s to %s: %v, and left %q", c.job.Path, c.job.Out, err, got)
		}
	}
}

func TestTheNamesOfFilesAndFoldersAreRedacted(t *testing.T) {
	job := format.Job{Out: t.TempDir(), Path: fileSet{
		"Ilsa Varn.txt": "left", "ilsa_varn.txt": "came", "notes/note1.txt": "Ilsa", "mrn-4471902.txt": "x", "VarnLetter.md": "Ilsa Varn",
		"varn/a.txt": "left", "varn/b.txt": "Ilsa Varn", "varn/c/d.txt": "came", "late.txt": "\xff",
		"ilsa.varn": "Ilsa Varn", "448812/00017.txt": "y",
	}.save(t)}
	const want = "[[ID] #.txt:x [ID] #/00017.txt:y [Name] #.txt:came [Name] #.txt:left [Name] #/a.txt:left " +
		"[Name] #/b.txt:[Name] [Name] #/c/d.txt:came " +
		"[Name].[Name] #:[Name] [Name]Letter #.md:[Name] notes/note1.txt:[Name]]"
	for _, run := range []string{"a run that fails", "the run that goes on", "a new run"} {
		_, err := runJob(t.Context(), job, true)
		var got []string
		for name, content := range contentOf(t, job.Out) {
			if strings.Contains(strings.ToLower(name+content), "varn") {
				t.Errorf("%s leaves %s: %s", run, name, content)
			} else if name != ".tagloom-done" {
				got = append(got, regexp.MustCompile(`[\da-f]{6}`).ReplaceAllString(name, "#")+":"+content)
			}
		}
		slices.Sort(got)
		same(t, run, fmt.Sprint(got, err == nil), fmt.Sprint(want, " ", job.SkipUnreadable))
		wantError(t, errorOf(os.Stat(filepath.Join(job.Out, "varn"))), "varn")
		job.SkipUnreadable = true
	}
}

func TestNoUnredactedOutputStaysInTheFolder(t *testing.T) {
	job := format.Job{Path: fileSet{"a.txt": "Ilsa"}.save(t), Out: fileSet{"README": "mine"}.save(t)}
	must(runJob(t.Context(), job, false))
	wantError(t, errorOf(runJob(t.Context(), job, true)), `"a.txt.jsonl"`, "Job.Replace")
	other := format.Job{Path: fileSet{"b.txt": "Odo"}.save(t), Out: job.Out, Replace: true}
	wantError(t, errorOf(runJob(t.Context(), other, true)), `holds output that is not redacted: "a.txt.jsonl"`)

	var warnings []string
	job.Replace, job.Warn = true, func(warning message.Text) { warnings = append(warnings, warning.String()) }
	must(runJob(t.Context(), job, true))
	must(runJob(t.Context(), other, true))
	same(t, "the folder", contentOf(t, job.Out), "map[README:mine a.txt:[Name] b.txt:[Name]]")
	same(t, "a word of the user's own file", says(warnings, `not checked: "README"`), "true")
}
