package command

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/outfile"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib/experiment"
	"github.com/tagloom/tagloom/plots/page"
)

var runArg = Arg{Name: "RUN", Complete: runNames}

func runNames(c *Call, _ string) []Suggestion { return named(c.Storage().Names(storage.Run), "run") }

func (c *Call) results() (*experiment.Results, error) { return experiment.Open(c.Workspace, c.Args[0]) }

func reportCommands() []Command {
	return []Command{
		{Name: "report", Summary: "show the results of an experiment, or write them to a file",
			Help: "The file records the seeds, the settings and checksums of the data, and contains no corpus text. An HTML file also has " +
				"the plot.",
			Example: exampleRun + "\nreport names --out names.html",
			Args:    []Arg{runArg}, Flags: []Flag{{Name: "out", Value: "FILE", Help: "Write the result to this .md, .csv, .tex or .html file.",
				Complete: Paths}},
			Run: writeReport},
		plot(Command{Name: "run", Summary: "plot the results of an experiment",
			Example: exampleRun + "\nplot run names --out names.svg", Args: []Arg{runArg}},
			(*Call).results, layout.ExperimentPicture),
	}
}

func writeReport(c *Call) (*Result, error) {
	results, err := c.results()
	if err != nil || !c.Has("out") {
		return laidOut(layout.Experiment)(results, err)
	}
	path, err := c.outPath()
	if err != nil {
		return nil, err
	}
	result := wrote(c)
	if results.Done < results.Jobs {
		result.Page = append(result.Page, page.Warning("the run is unfinished, and the report lacks the figures that wait for a job"))
	}
	return orError(result, outfile.Save(c, path, func(w io.Writer) error {
		return layout.WriteExperiment(w, results, strings.TrimPrefix(filepath.Ext(path), "."))
	}))
}
