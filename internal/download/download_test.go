package download

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const content = "0123456789"

func whole(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
}

func reply(status int, retryAfter, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// fetch completes a file that holds start, from a server that answers with each handler in turn and then always with the last.
// It returns the Range header of each request.
func fetch(ctx context.Context, t *testing.T, c *Client, start string, handlers ...http.HandlerFunc) ([]string, error) {
	var ranges []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ranges = append(ranges, strings.TrimPrefix(r.Header.Get("Range"), "bytes="))
		handlers[min(len(ranges), len(handlers))-1](w, r)
	}))
	out, err := os.Create(filepath.Join(t.TempDir(), "partial"))
	if err == nil {
		defer out.Close()
		_, err = out.WriteString(start)
	}
	if err != nil {
		t.Fatal(err)
	}
	verify := func(path string) error {
		if got, _ := os.ReadFile(path); string(got) != content {
			return fmt.Errorf("it holds %s", got)
		}
		return nil
	}
	err = c.Fetch(ctx, File{Request{URL: server.URL}, int64(len(content)), verify, StatusError, func(int64) {}}, out)
	server.Close()
	return ranges, err
}

func TestFetch(t *testing.T) {
	type script = []http.HandlerFunc
	first, next := func(s string) http.HandlerFunc { return reply(200, "", s) }, func(s string) http.HandlerFunc { return reply(206, "", s) }
	for name, c := range map[string]struct {
		start     string
		handlers  script
		ranges    []string
		want      string
		transient bool
	}{
		"resumes":            {"012", script{whole}, []string{"3-"}, "<nil>", false},
		"ranges are ignored": {"012", script{first(content)}, []string{"3-"}, "<nil>", false},
		"a wrong start":      {"", script{first("abc"), whole}, []string{"", "3-", ""}, "<nil>", false},
		"restarts only once": {"012", script{first("abcdefghij")}, []string{"3-", ""}, "damaged", false},
		"too long":           {"", script{first(content + content)}, []string{""}, "damaged: it holds 01234567890", false},
		"slowly advances": {"0123", script{next("4"), next("5"), next("6"), next("7"), whole},
			[]string{"4-", "5-", "6-", "7-", "8-"}, "<nil>", false},
		"never advances":       {"", script{first("01")}, []string{"", "2-", "2-", "2-"}, "(tried 4 times)", true},
		"refused":              {"", script{reply(404, "", "")}, []string{""}, "404 Not Found", false},
		"403 with Retry-After": {"", script{reply(403, "0", ""), whole}, []string{"", ""}, "<nil>", false},
		"too long a wait":      {"", script{reply(429, "3600", "")}, []string{""}, "a wait of 1h0m0s", true},
	} {
		ranges, err := fetch(t.Context(), t, &Client{Pause: time.Nanosecond}, c.start, c.handlers...)
		if !slices.Equal(ranges, c.ranges) || !strings.Contains(fmt.Sprint(err), c.want) || IsTransient(err) != c.transient {
			t.Errorf("%s: got %v after the ranges %q", name, err, ranges)
		}
	}
}

func TestRetryAfterHoldsTheClientBackUntilCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c := &Client{OnRetry: cancel}
	ranges, err := fetch(ctx, t, c, "", reply(503, "100", ""))
	if !errors.Is(err, context.Canceled) || len(ranges) != 1 || c.holdBack(0) <= 0 {
		t.Errorf("got %v after %d requests, and the next must wait %v", err, len(ranges), c.holdBack(0))
	}
}
