// Package httpguard runs an HTTP server that only its own user can reach.
//
// It listens on the loopback address unless told otherwise. A browser can reach that address too, on behalf of any web page,
// so each request's Host and Origin are checked before a handler sees it. Any other address needs a token.
package httpguard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// A Config says where to listen, and who may ask. The zero Config listens on a free port of the loopback address.
type Config struct {
	Host string // default 127.0.0.1
	Port int    // default any free one

	// Token, if set, must come with every request: as "Authorization: Bearer TOKEN", as the password of basic
	// authentication, or as the query parameter "token". [crypto/rand.Text] makes a good one.
	Token string

	// Patience is how long a client may take to send a request, and to accept an answer. The default is 10 seconds.
	// A handler may take as long as it needs.
	Patience time.Duration
}

// ErrNeedsToken is the error of [Listen] for an address that other machines can reach, if there is no token.
var ErrNeedsToken = errors.New("other machines can reach that address, so it needs a token")

// A Server is a port that is being listened on.
type Server struct {
	config   Config
	listener net.Listener
	loopback bool
}

// Listen opens the port. Connections wait until [Server.Serve] is called.
func Listen(config Config) (*Server, error) {
	config.Host, config.Patience = cmp.Or(strings.Trim(config.Host, "[]"), "127.0.0.1"), cmp.Or(config.Patience, 10*time.Second)
	address, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(config.Host, strconv.Itoa(config.Port)))
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s, port %d: %w", config.Host, config.Port, err)
	}
	if !address.IP.IsLoopback() && config.Token == "" {
		return nil, fmt.Errorf("cannot listen on %s: %w", config.Host, ErrNeedsToken)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", address, errors.Unwrap(err))
	}
	return &Server{config: config, listener: impatientListener{listener, config.Patience}, loopback: address.IP.IsLoopback()}, nil
}

// URL returns the server's address, such as "http://127.0.0.1:8080". It has no final slash and no token.
func (s *Server) URL() string {
	_, port, _ := net.SplitHostPort(s.listener.Addr().String())
	return (&url.URL{Scheme: "http", Host: net.JoinHostPort(s.config.Host, port)}).String()
}

// Close gives up the port of a server that will not serve after all.
func (s *Server) Close() error { return s.listener.Close() }

// Serve hands the requests that pass the checks to a handler, until the context ends. It then closes the port, waits for the
// requests in flight, and returns nil. A request's own context ends only if its client goes away.
func (s *Server) Serve(ctx context.Context, handler http.Handler) error {
	const idle, headerBytes = 2 * time.Minute, 64 << 10
	server := &http.Server{Handler: s.guard(handler), ReadTimeout: s.config.Patience, IdleTimeout: idle, MaxHeaderBytes: headerBytes}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
		err := server.Shutdown(context.WithoutCancel(ctx))
		<-failed // Serve has closed the port by then, even if it began after Shutdown
		return err
	}
}

// An impatientListener gives each write a deadline of its own. The server's WriteTimeout would count the handler's time too.
type impatientListener struct {
	*net.TCPListener
	patience time.Duration
}

func (l impatientListener) Accept() (net.Conn, error) {
	conn, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	return impatientConn{conn, l.patience}, nil
}

// A halfCloser lets net/http deliver its refusal of a body that the client is still sending.
type halfCloser interface {
	net.Conn
	CloseWrite() error
}

type impatientConn struct {
	halfCloser
	patience time.Duration
}

func (c impatientConn) Write(p []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(c.patience)); err != nil {
		return 0, err
	}
	return c.halfCloser.Write(p)
}
