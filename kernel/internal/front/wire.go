package front

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-zeromq/zmq4"
)

// This file is Jupyter's wire protocol: https://jupyter-client.readthedocs.io/en/stable/messaging.html

// A connection is the content of a connection file.
type connection struct {
	Transport string `json:"transport"`
	IP        string `json:"ip"`
	Shell     int    `json:"shell_port"`
	Control   int    `json:"control_port"`
	Stdin     int    `json:"stdin_port"`
	IOPub     int    `json:"iopub_port"`
	Heartbeat int    `json:"hb_port"`
	Scheme    string `json:"signature_scheme"`
	Key       string `json:"key"`
}

func (c connection) address(port int) string {
	if c.Transport == "ipc" {
		return fmt.Sprintf("ipc://%s-%d", c.IP, port)
	}
	return fmt.Sprintf("tcp://%s:%d", c.IP, port)
}

const delimiter = "<IDS|MSG>"

// The parts of a message, in order. Buffers may follow them.
const (
	headerPart = iota
	parentPart
	metadataPart
	contentPart
)

type header struct {
	ID      string `json:"msg_id"`
	Type    string `json:"msg_type"`
	Session string `json:"session"`
	User    string `json:"username"`
	Date    string `json:"date"`
	Version string `json:"version"`
}

// A message keeps its parts as they came, so that it can be passed on unchanged.
type message struct {
	header
	parent header
	route  [][]byte // the identities of those that it has come through
	parts  [][]byte
}

func marshal[T any](value T) []byte {
	text, _ := json.Marshal(value) // of this package's own plain types
	return text
}

func newMessage[T any](kind, session string, content T) message {
	h := header{rand.Text(), kind, session, "kernel", time.Now().UTC().Format(time.RFC3339Nano), "5.4"}
	return message{header: h, parts: [][]byte{marshal(h), []byte("{}"), []byte("{}"), marshal(content)}}
}

// answer returns a message that a request has caused.
func answer[T any](request message, kind string, content T) message {
	m := newMessage(kind, request.Session, content)
	m.parent, m.route, m.parts[parentPart] = request.header, request.route, request.parts[headerPart]
	return m
}

// contentOf reads a message's content. What is missing or of another type keeps its value in the default.
func contentOf[T any](m message, byDefault T) T {
	_ = json.Unmarshal(m.parts[contentPart], &byDefault)
	return byDefault
}

// A socket signs what it sends, and drops what comes unsigned.
type socket struct {
	zmq4.Socket
	signer
}

// A signer makes a message's signature. With no key, that is empty.
type signer struct {
	key  string
	hash func() hash.Hash
}

// hashes has the signature schemes. Jupyter takes "hmac-" and any hash of Python's hashlib.
var hashes = map[string]func() hash.Hash{
	"hmac-md5": md5.New, "hmac-sha1": sha1.New, "hmac-sha224": sha256.New224, "hmac-sha256": sha256.New,
	"hmac-sha384": sha512.New384, "hmac-sha512": sha512.New,
}

func (c connection) signer() (signer, error) {
	s := signer{c.Key, hashes[cmp.Or(c.Scheme, "hmac-sha256")]}
	if s.hash == nil && c.Key != "" {
		return s, fmt.Errorf("the signature_scheme %q is not one of %s", c.Scheme, strings.Join(slices.Sorted(maps.Keys(hashes)), ", "))
	}
	return s, nil
}

func (s signer) sign(parts [][]byte) []byte {
	if s.key == "" {
		return nil
	}
	mac := hmac.New(s.hash, []byte(s.key))
	for _, part := range parts[:contentPart+1] {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

func (s socket) send(m message) {
	frames := slices.Concat(m.route, [][]byte{[]byte(delimiter), s.sign(m.parts)}, m.parts)
	_ = s.SendMulti(zmq4.NewMsgFrom(frames...)) // a client may leave at any time
}

func (s socket) parse(frames [][]byte) (m message, ok bool) {
	at := slices.IndexFunc(frames, func(frame []byte) bool { return string(frame) == delimiter })
	if at < 0 || len(frames) <= at+2+contentPart {
		return m, false
	}
	m.route, m.parts = frames[:at], frames[at+2:]
	return m, hmac.Equal(frames[at+1], s.sign(m.parts)) &&
		json.Unmarshal(m.parts[headerPart], &m.header) == nil && json.Unmarshal(m.parts[parentPart], &m.parent) == nil
}

// each hands over the messages that come, until ctx ends.
func (s socket) each(ctx context.Context, handle func(message)) {
	for ctx.Err() == nil {
		received, _ := s.Recv() // a peer that leaves gives an error, and no frames
		if m, ok := s.parse(received.Frames); ok {
			handle(m)
		}
	}
}

type (
	executeRequest struct {
		Code         string            `json:"code"`
		Silent       bool              `json:"silent"`
		StoreHistory bool              `json:"store_history"`
		StopOnError  bool              `json:"stop_on_error"`
		AllowStdin   bool              `json:"allow_stdin"`
		Expressions  map[string]string `json:"user_expressions,omitempty"`
	}
	executeInput struct {
		Code  string `json:"code"`
		Count int    `json:"execution_count"`
	}
	executeReply struct {
		Status string `json:"status"`
		Count  int    `json:"execution_count"`
		failure
		Expressions map[string]expressionReply `json:"user_expressions,omitzero"` // unless it failed
		Outputs     []storedOutput             `json:"outputs,omitempty"`         // in answer to a recall
	}
	failure struct {
		Name      string   `json:"ename,omitempty"`
		Value     string   `json:"evalue,omitempty"`
		Traceback []string `json:"traceback,omitempty"`
	}
	// An abortedReply is that of a cell which was not run.
	abortedReply struct {
		Status string `json:"status"`
		Count  *int   `json:"execution_count"`
	}
	// An expressionReply is the value of one of a request's user_expressions.
	expressionReply struct {
		Status string `json:"status"`
		failure
	}
	status struct {
		State string `json:"execution_state"`
	}
	stream struct {
		Name string `json:"name"`
		Text string `json:"text"`
	}
	bundle struct {
		HTML   string      `json:"text/html,omitempty"`
		Text   string      `json:"text/plain"`
		Widget *widgetView `json:"application/vnd.jupyter.widget-view+json,omitempty"`
	}
	displayData struct {
		Data      bundle   `json:"data"`
		Metadata  struct{} `json:"metadata"`
		Transient struct {
			ID string `json:"display_id,omitempty"`
		} `json:"transient"`
	}
	// A cursor is a request for completion or help. Its position counts code points.
	cursor struct {
		Code     string `json:"code"`
		Position int    `json:"cursor_pos"`
	}
	plainReply struct {
		Status  string `json:"status"`
		Restart *bool  `json:"restart,omitempty"`
	}
)
