package command

import (
	"cmp"

	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/nerlib"
)

func checkCommand() Command {
	return Command{
		Name: "hierarchy check", Summary: "see what a hierarchy means for some corpora, before training",
		Help: `It lists the tags that each corpus leaves unannotated, with an estimate of how common they are, and the tags that no
			corpus supervises. It also lists labels that the hierarchy lacks, and texts to which two corpora give conflicting labels.`,
		Example: "hierarchy check clinic clinic-t1 clinic-t2 clinic-t3",
		Args:    []Arg{hierarchyArg, corporaArg},
		Run: func(c *Call) (*Result, error) {
			h, errHierarchy := c.Workspace.Hierarchy(c.Args[0])
			corpora, err := c.corpora(c.Args[1:])
			if err := cmp.Or(errHierarchy, err); err != nil {
				return nil, err
			}
			return laidOut(layout.Check)(nerlib.CheckHierarchy(h, corpora...))
		},
	}
}
