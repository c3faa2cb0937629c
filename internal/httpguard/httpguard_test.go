package httpguard

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"
)

// start returns a running server, and a function that stops it and waits.
func start(t *testing.T, config Config, handler http.HandlerFunc) (*Server, func()) {
	t.Helper()
	s, err := Listen(config)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := s.Serve(ctx, handler); err != nil {
			t.Error(err)
		}
	}()
	stop := func() { cancel(); <-done }
	t.Cleanup(stop)
	return s, stop
}

func echo(w http.ResponseWriter, r *http.Request) {
	if body, ok := ReadBody(w, r, 10); ok {
		_, _ = w.Write(body)
	}
}

// send writes a request as it is given, with \n for the ends of lines.
func send(t *testing.T, s *Server, request string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", s.listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	if _, err := io.WriteString(conn, strings.ReplaceAll(request, "\n", "\r\n")); err != nil {
		t.Fatal(err)
	}
	return conn
}

func status(t *testing.T, conn net.Conn) int {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestWhoMayAsk(t *testing.T) {
	open, _ := start(t, Config{}, echo)
	locked, _ := start(t, Config{Token: "secret"}, echo)
	const get, post = "GET / HTTP/1.1\nHost: localhost:1\n", "POST / HTTP/1.1\nHost: localhost:1\n"
	for _, c := range []struct {
		server  *Server
		request string
		want    int
	}{
		{open, get, 200},
		{open, "GET / HTTP/1.1\nHost: [::1]:80\n", 200},
		{open, "GET / HTTP/1.1\nHost: 127.0.0.1\n", 200},
		{open, "GET / HTTP/1.1\nHost: site.example\n", 403},
		{open, "GET / HTTP/1.1\nHost: localhost.site.example:1\n", 403},
		{open, post + "Origin: http://localhost:1\n", 200},
		{open, post + "Origin: http://localhost:2\n", 403},
		{open, post + "Origin: null\n", 403},
		{open, get + "Origin: https://site.example\n", 403},
		{open, get + "Sec-Fetch-Site: cross-site\nSec-Fetch-Dest: script\n", 403},
		{open, get + "Sec-Fetch-Site: cross-site\nSec-Fetch-Dest: document\n", 200},
		{open, post + "Sec-Fetch-Site: same-site\nSec-Fetch-Dest: document\n", 403},
		{locked, get, 401},
		{locked, get + "Authorization: Bearer secre\n", 401},
		{locked, get + "Authorization: Bearer secret\n", 200},
		{locked, get + "Authorization: Basic eDpzZWNyZXQ=\n", 200}, // x:secret
		{locked, "GET /?token=secret HTTP/1.1\nHost: localhost\n", 200},
		{locked, get + "Authorization: Bearer secret\nOrigin: https://site.example\n", 403},
	} {
		if got := status(t, send(t, c.server, c.request+"\n")); got != c.want {
			t.Errorf("got %d, want %d, for\n%s", got, c.want, c.request)
		}
	}
}

func TestAnotherAddressNeedsAToken(t *testing.T) {
	for _, host := range []string{"0.0.0.0", "::", "[::]"} {
		if _, err := Listen(Config{Host: host}); !errors.Is(err, ErrNeedsToken) {
			t.Errorf("%s: got %v", host, err)
		}
	}
}

func TestLargeAndSlowRequestsAreRefused(t *testing.T) {
	const post = "POST / HTTP/1.1\nHost: localhost\n"
	patient, _ := start(t, Config{Patience: time.Hour}, echo)
	for request, want := range map[string]int{
		post + "Content-Length: 10\n\n0123456789":                    200,
		post + "Content-Length: 11\n\n":                              413, // without waiting for the body
		post + "Transfer-Encoding: chunked\n\nb\n0123456789a\n0\n\n": 413,
	} {
		if got := status(t, send(t, patient, request)); got != want {
			t.Errorf("got %d, want %d, for\n%s", got, want, request)
		}
	}
	s, _ := start(t, Config{Patience: 300 * time.Millisecond}, echo)
	slowHeader, slowBody := send(t, s, post), send(t, s, post+"Content-Length: 5\n\nab")
	if got := status(t, slowBody); got != 408 {
		t.Errorf("a slow body got %d", got)
	}
	if _, err := io.ReadAll(slowHeader); err != nil {
		t.Errorf("a slow header: %v", err)
	}
}

func TestAClientThatDoesNotReadIsDropped(t *testing.T) {
	dropped := make(chan error)
	s, _ := start(t, Config{Patience: 300 * time.Millisecond}, func(w http.ResponseWriter, _ *http.Request) {
		var err error
		for block := make([]byte, 1<<20); err == nil; {
			_, err = w.Write(block)
		}
		dropped <- err
	})
	send(t, s, "GET / HTTP/1.1\nHost: localhost\n\n")
	if err, ok := errors.AsType[net.Error](<-dropped); !ok || !err.Timeout() {
		t.Errorf("got %v", err)
	}
}

func TestStoppingFinishesASlowHandler(t *testing.T) {
	const patience = 300 * time.Millisecond
	began := make(chan struct{})
	s, stop := start(t, Config{Patience: patience}, func(w http.ResponseWriter, r *http.Request) {
		close(began)
		time.Sleep(2 * patience)
		if r.Context().Err() != nil {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	conn := send(t, s, "GET / HTTP/1.1\nHost: localhost\n\n")
	<-began
	stop()
	if got := status(t, conn); got != 200 {
		t.Errorf("got %d", got)
	}
}
