package command

import (
	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/hierarchyeditor"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/live"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/plots/page"
)

func hierarchyCommands() []Command {
	return append([]Command{{
		Name: "hierarchy show", Summary: "draw a tag hierarchy and its tag-sets", Example: "hierarchy show clinic",
		Help: "The drawing includes the closure: the tags that tagloom adds, such as Name-Other for a name that fits no tag under Name. " +
			"In a notebook or an .html file, you can pick a gold label and see which fine (leaf) tags training allows for it. In a prompt " +
			"cell you can also drag a tag under another, and try that on a model. A model's name stands for its hierarchy.",
		Args: []Arg{hierarchyArg},
		Flags: []Flag{{Name: "tagset", Value: "T", Help: "Show only this tag-set, or the tag-set of this corpus.",
			Complete: tagSetNames, repeats: true}},
		Run: showHierarchy,
	}, {
		Name: "hierarchy load", Summary: "read a hierarchy from a YAML file",
		Example: "export clinic --out tags.yaml\nhierarchy load tags tags.yaml",
		Args:    []Arg{{Name: "NAME"}, {Name: "FILE", Complete: Paths}},
		Run: func(c *Call) (*Result, error) {
			return c.storedHierarchy(c.Storage().LoadHierarchy(c.Args[0], expandHome(c.Args[1])))
		},
	}, {
		Name: "hierarchy new", Summary: "start a hierarchy from the labels of corpora",
		Help: `Each corpus gets a tag-set with its name, and labels that are spelt alike become one tag. Relate the other labels with
			hierarchy same and hierarchy link, or export the hierarchy and edit the YAML.`,
		Example: "hierarchy new mine clinic-t1 clinic-t3",
		Args:    []Arg{{Name: "NAME"}, corporaArg},
		Run:     func(c *Call) (*Result, error) { return c.putHierarchy(flatHierarchy(c)) },
	}, suggestCommand(), checkCommand(), {
		Name: "hierarchy copy", Summary: "copy a hierarchy, to try a change", Example: "hierarchy copy what-if clinic",
		Args: []Arg{{Name: "NEW"}, {Name: "OLD", Complete: hierarchyNames}},
		Run:  func(c *Call) (*Result, error) { return c.putHierarchy(c.hierarchyByName(c.Args[1])) },
	}, {
		Name: "hierarchy same", Summary: "make two labels one tag",
		Help:    "Write each as TAGSET/LABEL, as CORPUS/LABEL, or as a tag. The merged tag keeps the name of the first.",
		Example: "hierarchy new joined clinic-t1 clinic-t3\nhierarchy same joined clinic-t1/Name clinic-t3/PER",
		Args:    []Arg{hierarchyArg, {Name: "A/LABEL", Complete: labelNames}, {Name: "B/LABEL", Complete: labelNames}},
		Run:     relating((*Call).same),
	}, {
		Name: "hierarchy link", Summary: "make tags the children of another tag",
		Help:    "The children keep any other parents. Either the parent or the children may be new tags.",
		Example: "hierarchy copy linked clinic\nhierarchy link linked Hospital Address\nhierarchy link linked Age Date Numeric",
		Args:    []Arg{hierarchyArg, {Name: "CHILD", Repeats: true, Complete: tagNames}, {Name: "PARENT", Complete: tagNames}},
		Flags:   []Flag{newTagFlag},
		Run:     relating((*Call).link),
	}, {
		Name: "hierarchy unlink", Summary: "remove the link between a tag and its parent",
		Help:    "PARENT may lie further up. CHILD then loses its links to those of its parents that lie under it.",
		Example: "hierarchy copy unlinked clinic\nhierarchy unlink unlinked Hospital Location",
		Args:    []Arg{hierarchyArg, {Name: "CHILD", Complete: tagNames}, {Name: "PARENT", Complete: tagNames}},
		Run:     relating((*Call).unlink),
	}}, tagSetCommand(), renameTagCommand(), diffCommand())
}

var newTagFlag = Flag{Name: "new", Help: "Add a new tag even if its name looks like a misspelling of an existing one."}

// A hierarchyValue is a hierarchy as --json prints it.
type hierarchyValue struct {
	Name    string                         `json:"name"`
	Tags    map[string][]string            `json:"tags"` // each tag's children, the closure's included
	Fine    []string                       `json:"fine"`
	TagSets map[string]map[string][]string `json:"tagsets"` // the fine tags of each label
}

func describe(name string, h *hierarchy.Hierarchy, tagSets ...*hierarchy.TagSet) hierarchyValue {
	v := hierarchyValue{name, map[string][]string{}, h.FineTags(), map[string]map[string][]string{}}
	for _, tag := range h.Tags() {
		v.Tags[tag] = append([]string{}, h.Children(tag)...)
	}
	if len(tagSets) == 0 {
		tagSets = h.TagSets()
	}
	for _, t := range tagSets {
		v.TagSets[t.Name()] = map[string][]string{}
		for _, label := range append(t.Labels(), hierarchy.Other) {
			v.TagSets[t.Name()][label] = t.Fine(label)
		}
	}
	return v
}

func showHierarchy(c *Call) (*Result, error) {
	h, err := c.hierarchyByName(c.Args[0])
	if err != nil {
		return nil, err
	}
	tagSets, err := each(c.list("tagset"), func(name string) (*hierarchy.TagSet, error) { return c.tagSet(h, name) })
	if err != nil {
		return nil, err
	}
	explorer := layout.Explorer(h, c.Storage().AnnotatedIn(h), tagSets...)
	if picture, isLive := explorer.Live.(live.Explorer); isLive && c.Notebook != nil && !c.Has("out") && !c.Has("json") {
		spell := func(option message.Option) string { return flagsOfOptions[option] }
		picture.Editor = c.Notebook.Attach(hierarchyeditor.New(c.Storage(), c.Args[0], h, c.list("tagset"), spell))
		explorer.Live = picture
	}
	return &Result{Value: describe(c.Args[0], h, tagSets...), Page: page.Page{explorer}}, nil
}

func (c *Call) putHierarchy(h *hierarchy.Hierarchy, err error) (*Result, error) {
	if err == nil {
		err = c.Workspace.PutHierarchy(c.Args[0], h)
	}
	return c.storedHierarchy(h, err)
}

func (c *Call) storedHierarchy(h *hierarchy.Hierarchy, err error) (*Result, error) {
	if err != nil {
		return nil, err
	}
	const stored = "Stored the hierarchy %s: %d fine tags, %d tag-sets. To draw it, run: hierarchy show %[1]s"
	return done(describe(c.Args[0], h), stored, c.Args[0], len(h.FineTags()), len(h.TagSets())), nil
}

func flatHierarchy(c *Call) (*hierarchy.Hierarchy, error) {
	corpora, err := c.corpora(c.Args[1:])
	if err != nil {
		return nil, err
	}
	h, err := data.Flat(corpora...)
	if err != nil {
		return nil, err
	}
	return h.Edit().Comment(`Under "tags", list each tag's children, as in  Location: [City, Hospital]
Under "tagsets", each corpus lists its labels. Where a label is another name for a
tag, write the tag-set as a map from label to tag, as in  {LOC: Location, PER: Name}`).Build()
}
