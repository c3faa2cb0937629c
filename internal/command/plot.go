package command

import (
	"slices"

	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/page"
	"github.com/tagloom/tagloom/plots/report"
)

// plot completes a plot command: get computes the value, and draw makes its picture.
func plot[V any](c Command, get func(*Call) (V, error), draw func(V) page.Picture) Command {
	c.Name = "plot " + c.Name
	c.Help = "Without --out, the plot is shown as text in a terminal, or as a picture in a notebook."
	c.Flags = append(slices.Clip(c.Flags), Flag{Name: "out", Value: "FILE", Help: "Save the plot to this .svg, .png, .pdf or .html file.",
		Complete: Paths})
	c.Run = func(c *Call) (*Result, error) {
		value, err := get(c)
		if err != nil {
			return nil, err
		}
		picture := draw(value)
		if !c.Has("out") {
			return &Result{Value: value, Page: page.Page{picture}}, nil
		}
		if formatOf(c.Flag("out")) == "html" {
			return c.writePage(page.Page{picture})
		}
		path, err := c.outPath()
		if err == nil {
			err = picture.Figure.Save(path)
		}
		if err != nil {
			return nil, err
		}
		result := wrote(c)
		result.Page = append(result.Page, warningsIn(picture.Instead)...)
		return result, nil
	}
	return c
}

type (
	severalCollisions struct {
		Models []*nerlib.Collisions `json:"models"`
	}
	severalCurves struct {
		Models []nerlib.Info `json:"models"`
	}
	drawnHierarchy struct {
		hierarchyValue
		picture page.Picture
	}
)

func plotCommands() []Command {
	return []Command{
		plot(Command{Name: "f1", Summary: "plot F1 by model and tag", Example: "plot f1 hier concat indep mtl --on clinic-t2",
			Args: []Arg{modelsArg}, Flags: append([]Flag{onFlag}, scoringFlags...)}, compare, layout.F1Picture),

		plot(Command{Name: "collisions", Summary: "plot where the heads of indep or mtl models disagree, by pair of tags",
			Example: "plot collisions indep mtl --on clinic-t3 --out collisions.svg",
			Args:    []Arg{modelsArg}, Flags: append([]Flag{onFlag}, answerFlags...)},
			func(c *Call) (v severalCollisions, err error) {
				v.Models, err = each(c.Args, func(name string) (*nerlib.Collisions, error) {
					return onCorpus(c, name, c.Flag("on"), (*nerlib.Model).Collisions)
				})
				return v, err
			},
			func(v severalCollisions) page.Picture { return layout.CollisionsPicture(v.Models...) }),

		plot(Command{Name: "confusion", Summary: "plot a confusion matrix of gold and predicted tags",
			Example: "plot confusion concat --on clinic-t2",
			Args:    []Arg{modelArg}, Flags: append([]Flag{onFlag, devFlag}, entityFlags...)},
			func(c *Call) (*nerlib.Errors, error) {
				return onCorpus(c, c.Args[0], c.Flag("on"), (*nerlib.Model).Errors)
			},
			layout.ConfusionPicture),

		plot(Command{Name: "calibration", Summary: "plot a reliability diagram: how often predictions of each probability are right",
			Example: "plot calibration hier --on clinic-t2",
			Args:    []Arg{modelArg}, Flags: append([]Flag{onFlag, calibratedFlag, devFlag}, answerFlags...)},
			func(c *Call) (*nerlib.Calibration, error) {
				return onCorpus(c, c.Args[0], c.Flag("on"), (*nerlib.Model).Calibration)
			},
			report.CalibrationPicture),

		plot(Command{Name: "curve", Summary: "plot loss and dev F1 by epoch",
			Example: "plot curve hier concat --out curves.png", Args: []Arg{modelsArg}},
			func(c *Call) (v severalCurves, err error) {
				models, err := c.allSeeds()
				for _, m := range models {
					v.Models = append(v.Models, m.Info())
				}
				return v, err
			},
			func(v severalCurves) page.Picture { return layout.CurvePicture(v.Models...) }),

		plot(Command{Name: "marginals", Summary: "plot each tag's probability at each token",
			Example: "plot marginals hier Lincoln lives on Lincoln Street. --out marginals.pdf",
			Args:    []Arg{modelArg, textArg}, Flags: marginalsFlags}, marginals, layout.MarginalsPicture),

		plot(Command{Name: "hierarchy", Summary: "plot a tag hierarchy and its tag-sets",
			Example: "plot hierarchy clinic --out clinic.svg",
			Args:    []Arg{hierarchyArg}, Flags: []Flag{{Name: "declared", Help: "Leave out the tags that tagloom adds, such as Name-Other."}}},
			func(c *Call) (drawnHierarchy, error) {
				h, err := c.Workspace.Hierarchy(c.Args[0])
				if err != nil {
					return drawnHierarchy{}, err
				}
				picture := layout.HierarchyPicture(h, !c.Has("declared"))
				picture.Live = layout.Explorer(h, c.Storage().AnnotatedIn(h)).Live
				return drawnHierarchy{describe(c.Args[0], h), picture}, nil
			},
			func(v drawnHierarchy) page.Picture { return v.picture }),

		plot(Command{Name: "tags", Summary: "plot how often each tag occurs", Example: "plot tags clinic-t1 clinic-t2", Args: []Arg{corporaArg}},
			func(c *Call) (v severalStats, err error) {
				v.Corpora, err = c.stats(c.Args)
				return v, err
			},
			func(v severalStats) page.Picture { return layout.TagsPicture(v.Corpora...) }),
	}
}
