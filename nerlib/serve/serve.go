// Package serve answers with trained models over HTTP: as a JSON API, as a page for a browser, and as an ML backend of Label Studio.
//
//	s, err := serve.Listen(ctx, serve.Config{Port: 9090}, model)
//	err = s.Serve(ctx)
//
// Texts are neither logged nor stored, except the annotations that [Config.Learn] asks for. docs/serving.md describes the endpoints.
package serve

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tagloom/tagloom/internal/httpguard"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// A Config says where to listen, and how to answer. The zero Config listens on a free port of the loopback address.
type Config struct {
	Host string // default 127.0.0.1; any address that other machines can reach needs a Token
	Port int    // default any free one
	// Token, if set, must come with every request: as "Authorization: Bearer TOKEN", or as the password of basic authentication.
	Token string

	// Options hold for every request that does not give its own. Hiding and Recall hold for redaction alone.
	Options nerlib.Options
	// Workspace has the hierarchies, rules and corpora that a request may name. Without one, it can name none.
	Workspace *workspace.Workspace
	// Learn names a corpus of the Workspace, to which the annotations that Label Studio sends are saved. The first model is
	// then retrained on it in the background, and is stored and served under the corpus's name with "-model" added.
	Learn string

	// Note is told what the server has done by itself, and Warn what its user should know. They are called one at a time.
	Note, Warn func(message string)
}

// A Server serves some models.
type Server struct {
	config   Config
	listener *httpguard.Server
	first    *nerlib.Model // the one that answers a request which names none
	learner  *learner      // or nil

	models atomic.Pointer[[]*nerlib.Model]
	load   load
	lanes  lanes

	taggers   cache[question, *batcher[*nerlib.Tagging]]
	redactors cache[question, *batcher[*nerlib.Redaction]]
	projects  cache[projectKey, *project]

	telling sync.Mutex
}

// Listen checks that the models can answer, and opens the port. They must have different names; see [nerlib.Model.Named].
func Listen(ctx context.Context, config Config, models ...*nerlib.Model) (s *Server, err error) {
	if len(models) == 0 {
		return nil, errors.New("name at least one model to serve")
	}
	s = &Server{config: config, first: models[0], lanes: newLanes()}
	s.models.Store(new(slices.Clone(models)))
	if config.Learn != "" {
		if s.learner, err = newLearner(s); err != nil {
			return nil, err
		}
	}
	s.listener, err = httpguard.Listen(httpguard.Config{Host: config.Host, Port: config.Port, Token: config.Token})
	if err != nil {
		return nil, err
	}
	for _, m := range models {
		if err := s.try(ctx, m); err != nil {
			return nil, errors.Join(err, s.listener.Close())
		}
	}
	return s, nil
}

// try asks a model what requests will ask by default. That finds wrong options now, and loads a pretrained encoder.
func (s *Server) try(ctx context.Context, m *nerlib.Model) error {
	if named, _ := s.model(nameOf(m)); named != m {
		return fmt.Errorf("two of the models are named %s", nameOf(m))
	}
	tagger, err := s.tagger(question{model: m})
	if err == nil {
		_, err = tagger.do(ctx, []string{"A first text."})
	}
	if err == nil && (s.config.Options.Hiding != nil || s.config.Options.Recall > 0) {
		_, err = s.redactor(question{model: m})
	}
	return err
}

// URL returns the server's address, such as "http://127.0.0.1:9090".
func (s *Server) URL() string { return s.listener.URL() }

// Serve answers requests until the context ends. It then finishes those in flight, stops any retraining, and returns nil.
func (s *Server) Serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	var learning sync.WaitGroup
	defer learning.Wait()
	defer stop()
	if s.learner != nil {
		learning.Go(func() { s.learner.run(ctx) })
	}
	return s.listener.Serve(ctx, s.routes())
}

var (
	//go:embed page.html
	pageHTML []byte
	//go:embed openapi.json
	openAPI []byte
)

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	route := func(method, path string, handler http.HandlerFunc) {
		mux.HandleFunc(method+" "+path, handler)
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Allow", method)
			httpguard.Refuse(w, http.StatusMethodNotAllowed, "this address takes only "+method)
		})
	}
	route(http.MethodGet, "/{$}", file("text/html; charset=utf-8", pageHTML))
	route(http.MethodGet, "/openapi.json", file("application/json", openAPI))
	route(http.MethodGet, "/v1/models", endpoint(s, s.listModels))
	route(http.MethodPost, "/v1/tag", endpoint(s, s.tag))
	route(http.MethodPost, "/v1/redact", endpoint(s, s.redact))
	for _, prefix := range []string{"", "/models/{model}"} {
		route(http.MethodGet, prefix+"/health", endpoint(s, s.health))
		route(http.MethodPost, prefix+"/setup", endpoint(s, s.setup))
		route(http.MethodPost, prefix+"/predict", endpoint(s, s.predict))
		route(http.MethodPost, prefix+"/webhook", endpoint(s, s.webhook))
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		httpguard.Refuse(w, http.StatusNotFound, "there is no such address; /openapi.json lists them")
	})
	return mux
}

func file(contentType string, content []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Content-Security-Policy", "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "+
			"img-src data:; connect-src 'self'; form-action 'none'")
		_, _ = w.Write(content) // the client may have gone
	}
}

func nameOf(m *nerlib.Model) string {
	info := m.Info()
	return cmp.Or(info.Name, string(info.Kind))
}

// model returns the served model with a name, or the first for no name.
func (s *Server) model(name string) (*nerlib.Model, error) {
	models := *s.models.Load()
	if name == "" {
		return models[0], nil
	}
	var names []string
	for _, m := range models {
		if nameOf(m) == name {
			return m, nil
		}
		names = append(names, nameOf(m))
	}
	return nil, refuse(http.StatusNotFound, "the model %.100q is not served here%s", name, message.DidYouMean(name, names))
}

// add serves one more model, in place of any that has its name. Requests in flight finish with the earlier one.
func (s *Server) add(m *nerlib.Model) {
	models := slices.Clone(*s.models.Load())
	if i := slices.IndexFunc(models, func(other *nerlib.Model) bool { return nameOf(other) == nameOf(m) }); i >= 0 {
		models[i] = m
	} else {
		models = append(models, m)
	}
	s.models.Store(&models)
	s.taggers.clear()
	s.redactors.clear()
	s.projects.clear()
}

// tell calls the config's Note or Warn.
func (s *Server) tell(listener func(string), format string, args ...any) {
	s.telling.Lock()
	defer s.telling.Unlock()
	if listener != nil {
		listener(fmt.Sprintf(format, args...))
	}
}
