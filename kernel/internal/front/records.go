package front

import (
	"encoding/json"
	"slices"
	"sync"
)

// A storedOutput is an output as a notebook's file has it.
type storedOutput struct {
	Type     string          `json:"output_type"`
	Data     json.RawMessage `json:"data,omitempty"`
	Metadata json.RawMessage `json:"metadata,omitempty"`
	Stream   string          `json:"name,omitempty"`
	Text     string          `json:"text,omitempty"`
	failure
}

// A record is what a cell has shown.
type record struct {
	request  string
	count    int
	outputs  []storedOutput
	displays map[string]int // by ID, the place of each that may be redrawn
}

// records keep the outputs of the running cell, and of the last few that had a bar, for a page that was reloaded meanwhile.
type records struct {
	mu  sync.Mutex
	all []*record
}

func (r *records) start(request string, count int) {
	const kept = 16
	r.mu.Lock()
	defer r.mu.Unlock()
	r.all = slices.DeleteFunc(r.all, func(old *record) bool { return len(old.displays) == 0 })
	r.all = append(r.all[max(0, len(r.all)-kept):], &record{request: request, count: count, displays: map[string]int{}})
}

func (r *records) add(m message) {
	const mostStreamed = 1000 // pieces of text
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.all) == 0 || r.all[len(r.all)-1].request != m.parent.ID {
		return
	}
	switch cell := r.all[len(r.all)-1]; {
	case m.Type == "error" || m.Type == "stream" && len(cell.outputs) < mostStreamed:
		cell.outputs = append(cell.outputs, contentOf(m, storedOutput{Type: m.Type}))
	case m.Type == "display_data" || m.Type == "update_display_data":
		id, shown := contentOf(m, displayData{}).Transient.ID, contentOf(m, storedOutput{Type: "display_data"})
		if place, redrawn := cell.displays[id]; redrawn {
			cell.outputs[place] = shown
			return
		}
		if id != "" {
			cell.displays[id] = len(cell.outputs)
		}
		cell.outputs = append(cell.outputs, shown)
	}
}

// recall answers with the outputs of the cell that has a display, or with none.
func (r *records) recall(display string) executeReply {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, cell := range r.all {
		if _, ok := cell.displays[display]; ok {
			return executeReply{Status: "ok", Count: cell.count, Expressions: unevaluated(nil), Outputs: cell.outputs}
		}
	}
	return executeReply{Status: "ok", Expressions: unevaluated(nil)}
}

func (r *records) has(display string) bool { return r.recall(display).Outputs != nil }
