package command

import (
	"slices"
	"strings"
	"testing"
)

func TestTheOverviewNamesEveryCommand(t *testing.T) {
	table, named := New(Command{Name: "notebook"}), []string{}
	for _, task := range tasks {
		for _, entry := range task.entries {
			named = append(named, strings.Split(entry[0], ", ")...)
		}
	}
	want := table.next("")
	slices.Sort(named)
	slices.Sort(want)
	if !slices.Equal(named, want) {
		t.Errorf("it names %v, and the commands are %v", named, want)
	}
	for _, name := range seldomNeeded {
		if !slices.ContainsFunc(table, func(c Command) bool { _, has := c.flag(name); return has }) {
			t.Errorf("no command has the flag %s", name)
		}
	}
}
