package serve

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/tagloom/tagloom/internal/httpguard"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/text"
)

// The limits, which docs/serving.md and openapi.json state. Package httpguard has those on time.
const (
	mostBodyBytes    = 8 << 20
	mostTexts        = 10_000 // of one request
	mostWaiting      = 256    // requests whose texts are being tagged, or wait for that
	mostWaitingBytes = 64 << 20
	mostNameBytes    = 2000 // of an option's value
)

// A load is what the server holds for its unanswered requests.
type load struct{ requests, bytes atomic.Int64 }

// A countedBody adds to the load as it is read, so that a client which sends slowly holds only what it has sent.
type countedBody struct {
	io.ReadCloser
	load  *load
	bytes int64
}

func (b *countedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.bytes += int64(n)
	if b.load.bytes.Add(int64(n)) > mostWaitingBytes {
		return n, fmt.Errorf("%w: the requests that are waiting hold the limit of %d MiB", httpguard.ErrBusy, mostWaitingBytes>>20)
	}
	return n, err
}

// admit counts a request that needs a model, unless too many are waiting. The caller must leave afterwards.
func (l *load) admit(texts int) error {
	if texts > mostTexts {
		return refuse(http.StatusRequestEntityTooLarge, "the request has more than the limit of %d texts", mostTexts)
	}
	if l.requests.Add(1) > mostWaiting {
		l.leave()
		return fmt.Errorf("%w: the limit of %d requests are waiting", httpguard.ErrBusy, mostWaiting)
	}
	return nil
}

func (l *load) leave() { l.requests.Add(-1) }

// A refusal is an error with a status of its own. Any other error is a bad request.
type refusal struct {
	error
	status int
}

func refuse(status int, format string, args ...any) error {
	return refusal{fmt.Errorf(format, args...), status}
}

// endpoint returns a handler that reads a request's body within the limits, and writes the answer or the error as JSON.
func endpoint[Answer any](s *Server, answer func(r *http.Request, body []byte) (Answer, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		counted, own := &countedBody{ReadCloser: r.Body, load: &s.load}, *r // net/http looks at the body of the original
		own.Body = counted
		defer func() { s.load.bytes.Add(-counted.bytes) }()
		body, ok := httpguard.ReadBody(w, &own, mostBodyBytes)
		if !ok {
			return
		}
		value, err := answer(r, text.TrimBOM(body))
		if err != nil {
			s.writeError(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		if own, ok := any(value).(interface{ encode(*json.Encoder) error }); ok { // MarshalJSON's output would be parsed again
			_ = own.encode(encoder)
		} else {
			_ = encoder.Encode(value) // the client may have gone
		}
	}
}

func (s *Server) writeError(w http.ResponseWriter, err error) {
	status := http.StatusBadRequest
	if refused, ok := errors.AsType[refusal](err); ok {
		status = refused.status
	} else if errors.Is(err, httpguard.ErrBusy) {
		status = http.StatusServiceUnavailable
	}
	reason := message.Spell(err, keyOf)
	if workspace := s.config.Workspace; workspace != nil { // its place on the disk is none of a client's business
		reason = strings.NewReplacer(" "+workspace.Dir()+"/", " ", " "+workspace.Dir(), "").Replace(reason)
	}
	httpguard.Refuse(w, status, reason)
}

// decode parses a body, with errors for people. If it is strict, it refuses a key that the value lacks.
func decode[Value any](body []byte, strict bool) (value Value, err error) {
	if !utf8.Valid(body) { // the decoder would replace those bytes, and the offsets would be wrong
		return value, errors.New("the request is not UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	if strict {
		decoder.DisallowUnknownFields()
	}
	err = decoder.Decode(&value)
	if err == nil && len(bytes.TrimSpace(body[decoder.InputOffset():])) == 0 {
		return value, nil
	} else if err == nil {
		return value, errors.New("the request must be one JSON object, with nothing after it")
	}
	if key, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
		return value, fmt.Errorf("the request has the key %.100s, which this server does not take; /openapi.json lists the keys", key)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return value, fmt.Errorf("the key %q cannot hold a JSON %s", wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:], wrong.Value)
	} else if ok || errors.Is(err, io.EOF) {
		return value, errors.New("the request's body must be a JSON object")
	}
	return value, fmt.Errorf("the request is not valid JSON: %w", err)
}
