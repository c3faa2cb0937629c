package front

import (
	"context"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tagloom/tagloom/internal/command"
	"github.com/tagloom/tagloom/internal/render"
	"github.com/tagloom/tagloom/kernel/internal/output"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

const magic = "%%tagloom"

// promptLines returns what follows the magic, if that is the cell's first word.
func promptLines(code string) (lines string, ok bool) {
	lines, ok = strings.CutPrefix(strings.TrimLeftFunc(code, unicode.IsSpace), magic)
	next, _ := utf8.DecodeRuneInString(lines)
	return lines, ok && (lines == "" || unicode.IsSpace(next))
}

// A streamWriter is the standard output of a cell.
type streamWriter struct {
	*front
	request message
}

func (w streamWriter) Write(text []byte) (int, error) {
	if len(text) > 0 {
		w.publish(answer(w.request, "stream", stream{"stdout", string(text)}))
	}
	return len(text), nil
}

func (f *front) runPrompt(ctx context.Context, request message, lines string) (result failure) {
	defer func() {
		if fault := recover(); fault != nil {
			result = failed(fmt.Sprint("a fault in tagloom itself: ", fault))
		}
	}()
	cell := &output.Cell{Stdout: render.SafeWriter(streamWriter{f, request}), Send: func(d output.Display) {
		kind, content := "display_data", displayData{Data: bundle{d.HTML, d.Text}}
		content.Transient.ID = d.ID
		if f.records.has(d.ID) {
			kind = "update_display_data"
		}
		f.publish(answer(request, kind, content))
	}}
	if contentOf(request, executeRequest{}).AllowStdin {
		cell.Input = func(ctx context.Context, prompt string) (string, error) { return f.input(ctx, request, prompt) }
	}
	switch err := cell.Run(ctx, f.workspace, lines); {
	case err == nil:
		return failure{}
	case ctx.Err() != nil:
		return stopped()
	default:
		return failed(render.Safe(err.Error()))
	}
}

// input has the notebook show a box under the cell, and returns what is typed in it.
func (f *front) input(ctx context.Context, request message, prompt string) (string, error) {
	reply := make(chan message, 1)
	f.asking.Store(&reply)
	defer f.asking.Store(nil)
	f.stdin.send(answer(request, "input_request", inputRequest{Prompt: prompt}))
	select {
	case m := <-reply:
		return contentOf(m, inputReply{}).Value, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// onInput gives what was typed to the prompt cell that asked for it, or else to GoNB.
func (f *front) onInput(m message) {
	if reply := f.asking.Swap(nil); reply != nil {
		*reply <- m
	} else {
		f.gonb.stdin.send(m)
	}
}

// line returns the cursor's line, as far as the cursor and from there on. The magic is no part of it.
func (c cursor) line() (before, after string) {
	code := []rune(c.Code)
	at := min(max(c.Position, 0), len(code))
	before, _ = promptLines(string(code[:at]))
	after, _, _ = strings.Cut(string(code[at:]), "\n")
	return before[strings.LastIndex(before, "\n")+1:], after
}

// startsMagic reports whether the cell holds nothing but the start of the magic.
func startsMagic(c cursor) bool { return len(c.Code) > len("%%") && strings.HasPrefix(magic, c.Code) }

type completeReply struct {
	Status   string   `json:"status"`
	Matches  []string `json:"matches"`
	Start    int      `json:"cursor_start"`
	End      int      `json:"cursor_end"`
	Metadata struct {
		Hints []hint `json:"_jupyter_types_experimental,omitempty"`
	} `json:"metadata"`
}

type hint struct {
	Text string `json:"text"`
	Type string `json:"type"`
}

func complete(w *workspace.Workspace, at cursor) completeReply {
	reply := completeReply{Status: "ok", Matches: []string{}, End: at.Position}
	if startsMagic(at) {
		reply.Matches = []string{magic}
		return reply
	}
	line, _ := at.line()
	start, suggestions := command.New().Complete(command.Session{Workspace: w}, line)
	reply.Start = at.Position - utf8.RuneCountInString(line[min(start, len(line)):])
	for _, s := range suggestions {
		reply.Matches, reply.Metadata.Hints = append(reply.Matches, s.Text), append(reply.Metadata.Hints, hint{s.Text, s.Hint})
	}
	return reply
}

type inspectReply struct {
	Status   string   `json:"status"`
	Found    bool     `json:"found"`
	Data     bundle   `json:"data"`
	Metadata struct{} `json:"metadata"`
}

// inspect gives the help of the command on the cursor's line, or else of all.
func inspect(ctx context.Context, w *workspace.Workspace, at cursor) inspectReply {
	before, after := at.line()
	words := strings.Fields(before + after)
	for n := min(2, len(words)); n >= 0; n-- {
		help, err := command.New().RunArgs(ctx, command.Session{Workspace: w}, append([]string{"help", "--"}, words[:n]...))
		var text strings.Builder
		if err == nil && render.Page(&text, help.Page) == nil {
			return inspectReply{Status: "ok", Found: true, Data: bundle{help.Page.HTML(), text.String()}}
		}
	}
	return inspectReply{Status: "ok"}
}
