package front

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tagloom/tagloom/internal/command"
	"github.com/tagloom/tagloom/internal/render"
	"github.com/tagloom/tagloom/kernel/internal/output"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

const magic = "%%tagloom"

var leadingComments = regexp.MustCompile(`^(\s*(#|//).*\n)*`)

// afterComments returns a cell from its first word that is not in a comment, of the prompt's kind or of Go's.
func afterComments(code string) string {
	return strings.TrimLeftFunc(code[len(leadingComments.FindString(code)):], unicode.IsSpace)
}

// promptLines returns what follows the magic, if that is the cell's first word.
func promptLines(code string) (lines string, ok bool) {
	lines, ok = strings.CutPrefix(afterComments(code), magic)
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
		kind, content := "display_data", displayData{Data: bundle{HTML: d.HTML, Text: d.Text}}
		content.Transient.ID = d.ID
		if f.records.has(d.ID) {
			kind = "update_display_data"
		}
		f.publish(answer(request, kind, content))
	}}
	cell.Notebook = notebookCell{f, request, !contentOf(request, executeRequest{}).AllowStdin}
	switch err := cell.Run(ctx, f.workspace, lines); {
	case err == nil:
		return failure{}
	case ctx.Err() != nil:
		return stopped()
	default:
		return failed(render.Safe(err.Error()))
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

// A hint describes a match. JupyterLab gives its type the room of one word, and does not wrap it.
type hint struct {
	Text      string `json:"text"`
	Type      string `json:"type"`
	Signature string `json:"signature"`
}

func hintOf(s command.Suggestion, isFirstWord bool) hint {
	kind := "value"
	switch {
	case strings.HasPrefix(s.Text, "--"):
		kind = "flag"
	case isFirstWord:
		kind = "command"
	case s.Hint != "" && !strings.Contains(s.Hint, " "): // such as "corpus"
		kind = s.Hint
	}
	return hint{s.Text, kind, s.Hint}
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
		reply.Matches = append(reply.Matches, s.Text)
		reply.Metadata.Hints = append(reply.Metadata.Hints, hintOf(s, strings.TrimSpace(line[:min(start, len(line))]) == ""))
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
			return inspectReply{Status: "ok", Found: true, Data: bundle{HTML: help.Page.HTML(), Text: text.String()}}
		}
	}
	return inspectReply{Status: "ok"}
}
