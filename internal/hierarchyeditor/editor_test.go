package hierarchyeditor_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/command"
	"github.com/tagloom/tagloom/internal/widget"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// A cell runs commands, and keeps the last widget that one attaches.
type cell struct {
	command.Notebook
	t         *testing.T
	workspace *workspace.Workspace
	editor    *widget.Widget
}

func (c *cell) Attach(w *widget.Widget) string {
	c.editor = w
	c.t.Cleanup(w.Close)
	return "id"
}

func newCell(t *testing.T, lines ...string) *cell {
	w, err := workspace.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	c := &cell{t: t, workspace: w}
	c.run(lines...)
	return c
}

func (c *cell) run(lines ...string) (result *command.Result) {
	c.t.Helper()
	for _, line := range lines {
		var err error
		if result, err = command.New().Run(c.t.Context(), command.Session{Workspace: c.workspace, Notebook: c}, line); err != nil {
			c.t.Fatalf("%s: %v", line, err)
		}
	}
	return result
}

type answer struct {
	Error string
	Reply struct {
		Changes, Commands, Models []string
		WhatIf                    struct {
			Commands             []string
			Working, HTML, Error string
		}
	}
}

func (c *cell) ask(request string) (a answer) {
	if err := json.Unmarshal(c.editor.Answer(c.t.Context(), []byte(`{"request": `+request+`}`)), &a); err != nil {
		c.t.Fatal(err)
	}
	return a
}

func (c *cell) move(tag, from, to string) answer {
	return c.ask(fmt.Sprintf(`{"do": "move", "move": {"tag": %q, "from": %q, "to": %q}}`, tag, from, to))
}

func (c *cell) hierarchy(name string) *hierarchy.Hierarchy {
	h, err := c.workspace.Hierarchy(name)
	if err != nil {
		c.t.Fatal(err)
	}
	return h
}

func TestKeepingDoesWhatTheShownCommandsDo(t *testing.T) {
	c := newCell(t, "hierarchy show clinic")
	if a := c.move("Location", "", "City"); !strings.Contains(a.Error, "Location cannot go under City") {
		t.Errorf("a cycle gives %+v", a)
	}
	c.move("City", "Address", "")
	c.ask(`{"do": "undo"}`)
	c.move("Age>90", "Age", "Date")
	shown := c.move("Last Name", "", "Location").Reply
	for _, change := range []string{"The closure gains Date-Other.", "The closure loses Age-Other.", "T3 now labels Age>90 as DATE, not O."} {
		if !slices.Contains(shown.Changes, change) {
			t.Errorf("%q is not among %q", change, shown.Changes)
		}
	}
	if stored := c.workspace.Names(workspace.Hierarchy); len(stored) > 0 {
		t.Errorf("it stored %q before it was asked to", stored)
	}
	c.run(shown.Commands...)
	if a := c.ask(`{"do": "keep", "name": "clinic-2"}`); !strings.Contains(a.Error, "already") {
		t.Errorf("a name that is taken gives %+v", a)
	}
	c.ask(`{"do": "keep", "name": "kept"}`)
	if d := hierarchy.Diff(c.hierarchy("clinic-2"), c.hierarchy("kept")); !d.Same || !c.hierarchy("kept").Under("City", "Address") {
		t.Errorf("the commands and the button differ by %+v", d)
	}

	c.move("Street", "Address", "")
	c.run("hierarchy link kept Date Name")
	c.ask(`{"do": "keep", "name": "kept"}`)
	if h := c.hierarchy("kept"); !h.Under("Date", "Name") || h.Under("Street", "Address") {
		t.Error("an edit in place is lost, or loses another cell's")
	}
	if c.run("undo"); !c.hierarchy("kept").Under("Street", "Address") {
		t.Error("undo does not take it back")
	}
}

func TestTheButtonGivesWhatTheShownWhatIfGives(t *testing.T) {
	const small = " --model hier --epochs 3 --hidden 8 --lr 0.03 --threads 1"
	c := newCell(t, "load clinic-t3", "derive few clinic-t3 --sample 0.1", "train m few --hierarchy clinic"+small, "train flat few"+small,
		"hierarchy show m")
	for to, on := range map[string]string{"": "", "Name": "clinic-t3"} {
		c.ask(`{"do": "discard"}`)
		if models := c.move("Hospital", "Location", to).Reply.Models; !slices.Equal(models, []string{"m"}) {
			t.Fatalf("it offers the models %q", models)
		}
		got := c.ask(`{"do": "whatif", "model": "m", "on": "` + on + `"}`).Reply.WhatIf
		for ; got.Working != ""; time.Sleep(10 * time.Millisecond) {
			got = c.ask(`{"do": "show"}`).Reply.WhatIf
		}
		_, figures, _ := strings.Cut(c.run(got.Commands...).Page.HTML(), "<table")
		if figures == "" || !strings.HasSuffix(got.HTML, figures) {
			t.Errorf("the button gives %+v, and its commands %s", got, figures)
		}
	}
}
