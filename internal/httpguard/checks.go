package httpguard

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
)

func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Cache-Control", "no-store") // answers hold the user's texts
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-Frame-Options", "DENY")
		header.Set("Referrer-Policy", "same-origin") // a page's address may hold the token
		switch {
		case s.loopback && !s.isOwnName(r.Host):
			Refuse(w, http.StatusForbidden, "the Host header must name this machine, as localhost or 127.0.0.1 does")
		case isFromAnotherSite(r):
			Refuse(w, http.StatusForbidden, "requests from a web page with another Origin are refused")
		case s.config.Token != "" && !isSameSecret(tokenOf(r), s.config.Token):
			header.Set("WWW-Authenticate", `Basic realm="tagloom"`) // a browser then asks for it
			Refuse(w, http.StatusUnauthorized, `this server needs its token: send "Authorization: Bearer TOKEN", or give it as the password`)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isOwnName stops DNS rebinding, in which a web site points its own name at the loopback address.
// Any port will do, since an SSH tunnel may change it.
func (s *Server) isOwnName(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return err == nil && address.IsLoopback() || strings.EqualFold(name, "localhost") || strings.EqualFold(name, s.config.Host)
}

// isFromAnotherSite is true for whatever another site's page makes a browser send, except following a link.
// The standard library's CrossOriginProtection would let every GET through.
func isFromAnotherSite(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		return !strings.EqualFold(origin, "http://"+r.Host) && !strings.EqualFold(origin, "https://"+r.Host)
	}
	site := r.Header.Get("Sec-Fetch-Site")
	isLink := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
	return (site == "cross-site" || site == "same-site") && !isLink
}

func tokenOf(r *http.Request) string {
	if _, password, ok := r.BasicAuth(); ok {
		return password
	}
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return token
	}
	return r.URL.Query().Get("token")
}

// isSameSecret compares hashes, so that its time tells nothing of the secret, not even its length.
func isSameSecret(given, secret string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1
}

// Refuse answers with a status and {"error": reason}.
func Refuse(w http.ResponseWriter, status int, reason string) {
	w.Header().Set("Content-Type", "application/json")
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(map[string]string{"error": reason}) // the client may have gone
}

// ErrBusy is what a body may fail with, for [ReadBody] to ask the client to try again.
var ErrBusy = errors.New("the server is busy")

// ReadBody returns a request's body. If that has more bytes than the limit, or comes too slowly, it refuses the request and returns false.
func ReadBody(w http.ResponseWriter, r *http.Request, limit int64) (body []byte, ok bool) {
	var err error = &http.MaxBytesError{Limit: limit}
	if r.ContentLength <= limit {
		body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	}
	if err == nil {
		return body, true
	}
	w.Header().Set("Connection", "close") // or the server would first wait for the rest of the body
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		Refuse(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is larger than the limit of %s", humanize.IBytes(uint64(limit))))
	case errors.Is(err, ErrBusy):
		Refuse(w, http.StatusServiceUnavailable, err.Error())
	case errors.Is(err, os.ErrDeadlineExceeded):
		Refuse(w, http.StatusRequestTimeout, "the request did not arrive within the time limit")
	default:
		Refuse(w, http.StatusBadRequest, "the request's body is cut short")
	}
	return nil, false
}
