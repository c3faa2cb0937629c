package layout

import (
	"encoding/csv"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib"

	"github.com/tagloom/tagloom/nerlib/experiment"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

var updateRuns = flag.Bool("update-runs", false, "rewrite the reports in testdata/runs")

var storedRuns = []string{"extension", "integration", "domains", "curve"}

// storedRun reads a run of format 1, made on synthetic clinical notes. Those files must never change.
func storedRun(t *testing.T, name string) *experiment.Results {
	t.Helper()
	w, err := workspace.Open("testdata/runs/format-1")
	if err != nil {
		t.Fatal(err)
	}
	r, err := experiment.Open(w, name)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func reportOf(t *testing.T, r *experiment.Results, format string) string {
	t.Helper()
	var text strings.Builder
	if err := WriteExperiment(&text, r, format); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestRunsOfFormat1KeepTheirReports(t *testing.T) {
	for _, file := range []string{"extension.md", "integration.md", "domains.md", "curve.md", "integration.tex", "integration.csv"} {
		name, format, _ := strings.Cut(file, ".")
		got, path := reportOf(t, storedRun(t, name), format), filepath.Join("testdata", "runs", file)
		if *updateRuns {
			_ = os.WriteFile(path, []byte(got), 0o600) // a failure shows below
		}
		if want, err := os.ReadFile(path); got != strings.ReplaceAll(string(want), "\r", "") {
			t.Errorf("%s differs (%v):\n%s", file, err, got)
		}
	}
}

func TestEveryReportSaysHowItWasMade(t *testing.T) {
	for _, name := range storedRuns {
		r := storedRun(t, name)
		for _, format := range []string{"md", "csv", "tex", "html"} {
			text := reportOf(t, r, format)
			checksums := []string{r.Inputs[0].Checksum, r.Inputs[1].Checksum, r.Checksums["hierarchy"]}
			for _, want := range append(checksums, "seeds", "synthetic", "strict matching") {
				if !strings.Contains(text, want) || want == "" {
					t.Errorf("%s.%s lacks %q", name, format, want)
				}
			}
			oneFigure := strings.Count(text, "src=") == 1 && strings.Contains(text, `src="data:image/svg+xml`)
			if format == "html" && (!oneFigure || strings.Contains(text, "href=")) {
				t.Errorf("%s.html has no figure, or needs another file", name)
			}
		}
	}
	if err := WriteExperiment(&strings.Builder{}, storedRun(t, "curve"), "pdf"); err == nil {
		t.Error("it wrote a PDF")
	}
}

func TestAnyPartOfARunCanBeReported(t *testing.T) {
	for _, name := range storedRuns {
		whole := storedRun(t, name)
		for i := range whole.Results {
			for _, results := range [][]experiment.Result{whole.Results[:i], whole.Results[i:]} {
				part := *whole
				part.Results, part.Done = results, 1
				if text := reportOf(t, &part, "md"); !strings.Contains(text, "The run is unfinished") || strings.Contains(text, "NaN") {
					t.Fatal(text)
				}
			}
		}
	}
}

func TestNamesStayTextInReports(t *testing.T) {
	const name = "=1+1;@x |\n<script>[a](http://b) \\input{c}$%_\x1b"
	r := storedRun(t, "extension")
	r.Inputs[0].Name, r.Warnings = name, []nerlib.Warning{message.Plain(name)}
	for i := range r.Results {
		r.Results[i].Tag = name
	}
	for format, want := range map[string]string{
		"md":   `| =1+1;\@x \| \<script\>\[a\](http:/\/b) \\input{c}\$%\_` + "\uFFFD |",
		"tex":  `=1+1;@x \textbar{} \textless{}script\textgreater{}{[}a{]}(http://b) \textbackslash{}input\{c\}\$\%\_? &`,
		"html": "&lt;script&gt;",
	} {
		text := reportOf(t, r, format)
		live := strings.Contains(text, "<script>") || format == "tex" && strings.Contains(text, `\input`) || strings.Contains(text, "\x1b")
		if live || !strings.Contains(text, want) {
			t.Errorf("%s:\n%s", format, text)
		}
	}
	records, err := csv.NewReader(strings.NewReader(reportOf(t, r, "csv"))).ReadAll()
	if err != nil || len(records) != 1+len(r.Results) {
		t.Fatal(err, len(records))
	}
	tag, checksums := records[1][4], records[1][len(records[1])-1]
	if !strings.HasPrefix(tag, "'=1+1;'@x") || !strings.HasPrefix(checksums, "'=") {
		t.Error(tag, checksums)
	}
}
