package command

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/tagloom/tagloom/internal/httpguard"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/serve"
	"github.com/tagloom/tagloom/plots/page"
)

// tokenVariable holds the server's token. A flag would show it in the list of processes and in the history.
const tokenVariable = "TAGLOOM_TOKEN"

func serveCommand() Command {
	return Command{
		Name: "serve", Summary: "answer with models over HTTP, for programs, a browser and Label Studio",
		Help: `POST /v1/tag and /v1/redact take JSON with text or texts, and answer as tag --json does. A request may name a model and
			tag's options, and otherwise gets the first model and the flags given here. The address is also a page to paste a text into,
			and an ML backend for Label Studio. Only this machine can connect, unless you give --host and set the environment variable
			TAGLOOM_TOKEN. Ctrl-C stops the server once the requests in flight are answered.`,
		Example: "serve hier",
		Args:    []Arg{modelsArg},
		Flags: slices.Concat([]Flag{
			wholeNumber("port", "Listen on this port, or with 0 on any free one. Default: 9090.", 0),
			{Name: "host", Value: "H", Help: "Listen on this address. Default: 127.0.0.1."},
			{Name: "learn", Value: "CORPUS", Complete: corpusNames,
				Help: "Save Label Studio's annotations in this corpus, and retrain the first model on them as CORPUS-model."},
			{Name: "key", Value: "FILE", Help: "Redact with pseudonyms, whose secret is in this file.", Complete: Paths},
			calibratedFlag, devFlag,
		}, entityFlags),
		Run: serveModels,
	}
}

type serving struct {
	URL    string   `json:"url"`
	Models []string `json:"models"`
}

func serveModels(c *Call) (*Result, error) {
	models, errModels := each(c.Args, c.modelWithDev)
	opts, err := c.options(models...)
	if err == nil && c.Has("key") {
		opts.Hiding = &nerlib.Hiding{Pseudonyms: true}
		opts.Hiding.Key, err = readKey(expandHome(c.Flag("key")))
	}
	if err := cmp.Or(errModels, err); err != nil {
		return nil, err
	}
	const usualPort = 9090 // where Label Studio's own examples look for a backend
	server, err := serve.Listen(c, serve.Config{
		Host: c.Flag("host"), Port: c.integer("port", usualPort), Token: os.Getenv(tokenVariable),
		Options: opts, Workspace: c.Workspace, Learn: c.Flag("learn"), Note: c.Note, Warn: c.Warn,
	}, models...)
	if errors.Is(err, httpguard.ErrNeedsToken) {
		return nil, fmt.Errorf("%w; set the environment variable %s to a long random secret", err, tokenVariable)
	} else if err != nil {
		return nil, err
	}
	if c.StopsItself != nil {
		c.StopsItself()
	}
	if c.Show != nil {
		shown := page.Page{layout.Text("Serving at %s", server.URL()),
			page.Note("Open that address to try a text, or POST to /v1/tag. Ctrl-C stops the server.")}
		_ = c.Show(&Result{Value: serving{server.URL(), c.Args}, Page: shown, JSON: c.Has("json")}) // it serves all the same
	} else if c.Note != nil {
		c.Note("Serving at " + server.URL())
	}
	return nil, server.Serve(c)
}
