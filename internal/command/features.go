package command

import "github.com/tagloom/tagloom/internal/layout"

func featuresCommand() Command {
	return Command{
		Name: "features", Summary: "list a MaxEnt model's strongest features for a tag",
		Help:    "Each feature is shown with the BILOU label that it favours most. The tag O means no entity.",
		Example: "train quick clinic-t1 --model maxent --no-pos\nfeatures quick Name --limit 5",
		Args:    []Arg{modelArg, {Name: "TAG", Complete: modelTags}},
		Flags:   []Flag{wholeNumber("limit", "List this many features. Default: 20.", 1), ownTagSetFlag, throughFlag},
		Run: func(c *Call) (*Result, error) {
			m, opts, err := c.model(c.Args[0])
			if err != nil {
				return nil, err
			}
			opts.Limit = c.capped(20, maxCases)
			return laidOut(layout.Features)(m.Features(c.Args[1], opts))
		},
	}
}

// modelTags lists the tags that the model in the line answers in.
func modelTags(c *Call, _ string) []Suggestion {
	if len(c.Args) == 0 {
		return nil
	}
	m, opts, err := c.model(c.Args[0])
	if err != nil {
		return nil
	}
	nothing, err := m.Marginals(c, "", opts)
	if err != nil {
		return nil
	}
	return named(nothing.Tags, "tag")
}
