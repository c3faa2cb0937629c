package front

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"sync"

	"github.com/tagloom/tagloom/internal/widget"
	"github.com/tagloom/tagloom/kernel/internal/output"
	"github.com/tagloom/tagloom/plots/page"
)

// This file is the kernel's side of Jupyter's widgets: https://github.com/jupyter-widgets/ipywidgets/blob/main/packages/schema/messages.md
// Each widget is a model of the package anywidget, whose state holds its script.

const (
	widgetTarget  = "jupyter.widget"
	controlTarget = "jupyter.widget.control" // through which a page that has been reloaded asks for all widgets
	gonbTarget    = "gonb_comm"

	mostWidgets = 64 // the oldest are closed, for a client that does not say which cell a request is from
)

// A resident is something that outlives the cell that made it.
type resident struct {
	cell   string // the client's ID of that cell, or empty
	comm   string // empty unless it is a widget
	widget *widget.Widget
	close  func()
}

// comms are the open comms, and the rest of what cells have left running.
type comms struct {
	mu        sync.Mutex
	residents []resident
	targets   map[string]string // by ID, of the comms that clients have opened
}

func (c *comms) add(r resident) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.residents = append(c.residents, r)
}

// take removes and returns the residents that a test picks. It is also given how many came after each.
func (c *comms) take(picked func(r resident, later int) bool) (taken []resident) {
	c.mu.Lock()
	defer c.mu.Unlock()
	all := c.residents
	c.residents = nil
	for i, r := range all {
		if picked(r, len(all)-1-i) {
			taken = append(taken, r)
		} else {
			c.residents = append(c.residents, r)
		}
	}
	return taken
}

func (c *comms) widgets() []resident {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.residents), func(r resident) bool { return r.comm == "" })
}

// note records the target of a comm that a client has opened, or with an empty one that it has been closed.
func (c *comms) note(id, target string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.targets == nil {
		c.targets = map[string]string{}
	}
	c.targets[id] = target
	if target == "" {
		delete(c.targets, id)
	}
}

func (c *comms) targetOf(id string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.targets[id]
}

// info lists the open comms of a target, or with an empty one all of them.
func (c *comms) info(target string) commInfoReply {
	reply := commInfoReply{Status: "ok", Comms: map[string]commTarget{}}
	add := func(id, its string) {
		if target == "" || target == its {
			reply.Comms[id] = commTarget{its}
		}
	}
	for _, r := range c.widgets() {
		add(r.comm, widgetTarget)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, its := range c.targets {
		add(id, its)
	}
	return reply
}

// closeResidents ends those that a test picks.
func (f *front) closeResidents(request message, picked func(r resident, later int) bool) {
	for _, r := range f.comms.take(picked) {
		if r.comm != "" {
			f.publish(answer(request, "comm_close", commMessage{ID: r.comm}))
		}
		r.close()
	}
}

// onComm handles a comm's message at once, even while a cell runs.
func (f *front) onComm(ctx context.Context, m message) {
	c := contentOf(m, commMessage{})
	target := f.comms.targetOf(c.ID)
	switch m.Type {
	case "comm_open":
		target = c.Target
		if target == gonbTarget || target == controlTarget {
			f.comms.note(c.ID, target)
		}
	case "comm_close":
		f.comms.note(c.ID, "")
	}
	if target == gonbTarget {
		f.gonb.shell.send(m)
		return
	}
	defer f.busyBeside(m)()
	widgets := f.comms.widgets()
	at := slices.IndexFunc(widgets, func(r resident) bool { return r.comm == c.ID })
	switch {
	case m.Type == "comm_open" && target != controlTarget:
		f.publish(answer(m, "comm_close", commMessage{ID: c.ID}))
	case m.Type == "comm_close":
		for _, r := range f.comms.take(func(r resident, _ int) bool { return r.comm != "" && r.comm == c.ID }) {
			go r.close()
		}
	case target == controlTarget && c.Data.Method == "request_states":
		states := map[string]savedModel{}
		for _, r := range widgets {
			states[r.comm] = savedModel{"AnyModel", "anywidget", anyVersion, stateOf(r)}
		}
		f.publish(answer(m, "comm_msg", commMessage{ID: c.ID, Data: commData{Method: "update_states", States: states, Buffers: []string{}}}))
	case at < 0:
	case c.Data.Method == "request_state":
		state := commData{Method: "update", State: stateOf(widgets[at]), Buffers: []string{}}
		f.publish(answer(m, "comm_msg", commMessage{ID: c.ID, Data: state}))
	case c.Data.Method == "custom":
		go func() {
			reply := commData{Method: "custom", Content: widgets[at].widget.Answer(ctx, c.Data.Content)}
			f.publish(answer(m, "comm_msg", commMessage{ID: c.ID, Data: reply}))
		}()
	}
}

// A notebookCell is a prompt cell as a command.Notebook.
type notebookCell struct {
	*front
	request message
	// unattended is set if the client takes no input, as one that only runs a notebook does. It gets no widgets.
	unattended bool
}

func cellID(request message) string {
	var metadata struct {
		ID string `json:"cellId"` // as JupyterLab and VS Code send it
	}
	_ = json.Unmarshal(request.parts[metadataPart], &metadata)
	return metadata.ID
}

func (c notebookCell) Attach(w *widget.Widget) string {
	if c.unattended {
		w.Close()
		return ""
	}
	r := resident{cellID(c.request), rand.Text(), w, w.Close}
	c.comms.add(r)
	opening := answer(c.request, "comm_open", commMessage{r.comm, widgetTarget, commData{State: stateOf(r), Buffers: []string{}}})
	opening.parts[metadataPart] = []byte(`{"version": "2.1.0"}`) // of the widgets' protocol
	c.publish(opening)
	return r.comm
}

func (c notebookCell) Show(w *widget.Widget, instead page.Page) {
	d := output.DisplayOf("", instead)
	content := displayData{Data: bundle{HTML: d.HTML, Text: d.Text}}
	if id := c.Attach(w); id != "" {
		content.Data.Widget = &widgetView{2, 0, id}
	}
	c.publish(answer(c.request, "display_data", content))
}

func (c notebookCell) Go(run func(context.Context)) {
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { run(ctx) })
	c.comms.add(resident{cell: cellID(c.request), close: func() { stop(); running.Wait() }})
}

const anyVersion = "*" // of anywidget

func stateOf(r resident) *modelState {
	return &modelState{
		ModelName: "AnyModel", ModelModule: "anywidget", ModelVersion: anyVersion,
		ViewName: "AnyView", ViewModule: "anywidget", ViewVersion: anyVersion,
		Class: "tagloom-" + string(r.widget.Module), Script: r.widget.Module.Script(), Style: r.widget.Module.Style(), Picture: r.comm,
	}
}

type (
	commMessage struct {
		ID     string   `json:"comm_id"`
		Target string   `json:"target_name,omitempty"`
		Data   commData `json:"data"`
	}
	commData struct {
		Method  string                `json:"method,omitempty"`
		Content json.RawMessage       `json:"content,omitempty"`
		State   *modelState           `json:"state,omitempty"`
		States  map[string]savedModel `json:"states,omitzero"`
		Buffers []string              `json:"buffer_paths,omitzero"`
	}
	modelState struct {
		ModelName    string `json:"_model_name"`
		ModelModule  string `json:"_model_module"`
		ModelVersion string `json:"_model_module_version"`
		ViewName     string `json:"_view_name"`
		ViewModule   string `json:"_view_module"`
		ViewVersion  string `json:"_view_module_version"`
		Class        string `json:"_anywidget_id"`
		Script       string `json:"_esm"`
		Style        string `json:"_css"`
		Picture      string `json:"picture"` // the ID of the live picture that it may take over
	}
	savedModel struct {
		Name    string      `json:"model_name"`
		Module  string      `json:"model_module"`
		Version string      `json:"model_module_version"`
		State   *modelState `json:"state"`
	}
	widgetView struct {
		Major int    `json:"version_major"`
		Minor int    `json:"version_minor"`
		Model string `json:"model_id"`
	}
	commTarget struct {
		Name string `json:"target_name"`
	}
	commInfoReply struct {
		Status string                `json:"status"`
		Comms  map[string]commTarget `json:"comms"`
	}
)
