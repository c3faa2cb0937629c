// Package widget connects a script in a browser to the Go code that answers its requests.
//
// The script is an anywidget module (https://anywidget.dev). It sends {"id": …, "request": …} through its model, and gets
// {"id": …, "reply": …} or {"id": …, "error": …} back. The notebook kernel carries these over a Jupyter comm,
// and [Listen] over HTTP.
package widget

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/tagloom/tagloom/internal/live"
)

// A Widget is a script, and what answers it.
type Widget struct {
	Title  string
	Module live.Module
	// Answer returns the response to a message from the script. Any goroutine may call it.
	Answer func(ctx context.Context, message json.RawMessage) json.RawMessage
	// Close stops any work in the background.
	Close func()
}

// Answering returns a [Widget.Answer] that hands each request to a function.
func Answering[Request, Reply any](
	handle func(context.Context, Request) (*Reply, error),
) func(context.Context, json.RawMessage) json.RawMessage {
	return func(ctx context.Context, message json.RawMessage) (text json.RawMessage) {
		var in struct {
			ID      string  `json:"id"`
			Request Request `json:"request"`
		}
		var reply *Reply
		err := json.Unmarshal(message, &in)
		defer func() {
			if fault := recover(); fault != nil { // which would otherwise end the kernel, with everything else that it runs
				err = fmt.Errorf("a fault in tagloom itself: %v", fault)
			}
			out := struct {
				ID    string `json:"id"`
				Reply *Reply `json:"reply,omitempty"`
				Error string `json:"error,omitempty"`
			}{ID: in.ID, Reply: reply}
			if err != nil {
				out.Reply, out.Error = nil, err.Error()
			}
			text, _ = json.Marshal(out) // of plain values
		}()
		if err == nil {
			reply, err = handle(ctx, in.Request)
		}
		return nil
	}
}
