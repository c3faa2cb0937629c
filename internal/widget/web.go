package widget

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"net/http"

	"github.com/tagloom/tagloom/internal/httpguard"
)

const longestMessage = 1 << 20 // bytes

// A Site is a widget as a web page of its own, on the loopback address.
type Site struct {
	URL string // with the token, without which every request is refused

	widget *Widget
	server *httpguard.Server
}

// Listen opens a port for a widget. If port is 0, it takes a free one.
func Listen(w *Widget, port int) (*Site, error) {
	token := rand.Text()
	server, err := httpguard.Listen(httpguard.Config{Port: port, Token: token})
	if err != nil {
		return nil, err
	}
	return &Site{server.URL() + "/?token=" + token, w, server}, nil
}

// Serve answers until the context ends, and then closes the widget.
func (s *Site) Serve(ctx context.Context) error {
	defer s.widget.Close()
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", s.page)
	routes.HandleFunc("POST /message", s.message)
	return s.server.Serve(ctx, routes)
}

func (s *Site) page(w http.ResponseWriter, _ *http.Request) {
	script := s.widget.Module.Standalone()
	hash := sha256.Sum256([]byte(script))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; connect-src 'self'; style-src 'unsafe-inline'; img-src data:; "+
		"frame-ancestors 'none'; script-src 'sha256-"+base64.StdEncoding.EncodeToString(hash[:])+"'")
	w.Header().Set("Referrer-Policy", "same-origin")
	w.Header().Set("Cache-Control", "no-store")
	fmt.Fprintf(w, `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark"><link rel="icon" href="data:,"><title>%s</title><style>%s</style>
<body style="font-family:system-ui,sans-serif;max-width:60em;margin:1.5em auto;padding:0 0.5em"><script type="module">%s</script>
`, html.EscapeString(s.widget.Title), s.widget.Module.Style(), script)
}

func (s *Site) message(w http.ResponseWriter, r *http.Request) {
	message, err := io.ReadAll(http.MaxBytesReader(w, r.Body, longestMessage))
	if err != nil {
		http.Error(w, "a message may have at most 1 MiB", http.StatusRequestEntityTooLarge)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(s.widget.Answer(r.Context(), message)) // the page may have gone
}
