package serve

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/clinic"
	"github.com/tagloom/tagloom/nerlib"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const note = "🙂🙂 Café visit: seen by Dr. Varn at Tolvik General on 3 March 2019, given aspirin."

func tinyModel(config nerlib.Config, corpora ...string) *nerlib.Model {
	var all []*data.Corpus
	for _, name := range corpora {
		all = append(all, must(must(clinic.Corpus(name)).Derive(name, data.Derivation{Sample: 0.4})))
	}
	config.Kind, config.Epochs, config.Patience, config.Hidden, config.Rate, config.Batch = nerlib.Hier, 5, nerlib.Off, 16, 0.02, 8
	return must(nerlib.Train(context.Background(), config, all...))
}

// hier has the clinic's hierarchy, and flat has none: it knows PER, LOC and DATE.
var (
	hier = sync.OnceValue(func() *nerlib.Model {
		return tinyModel(nerlib.Config{Hierarchy: clinic.Hierarchy()}, "clinic-t1", "clinic-t3").Named("hier")
	})
	flat = sync.OnceValue(func() *nerlib.Model { return tinyModel(nerlib.Config{}, "clinic-t3").Named("flat") })
)

// start serves models until the test ends.
func start(t *testing.T, config Config, models ...*nerlib.Model) *Server {
	t.Helper()
	s, done := must(Listen(t.Context(), config, models...)), make(chan error)
	go func() { done <- s.Serve(t.Context()) }()
	t.Cleanup(func() {
		http.DefaultClient.CloseIdleConnections()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return s
}

func (s *Server) call(method, path, body string) (status int, answer string) {
	response, err := http.DefaultClient.Do(must(http.NewRequest(method, s.URL()+path, strings.NewReader(body))))
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func toJSON[T any](value T) string { return string(must(json.Marshal(value))) }

func fromJSON[T any](text string) (value T) {
	must(0, json.Unmarshal([]byte(text), &value))
	return value
}

func sameJSON(a, b string) bool { return reflect.DeepEqual(fromJSON[any](a), fromJSON[any](b)) }
