package front

import (
	"reflect"
	"slices"
	"testing"

	"github.com/go-zeromq/zmq4"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// A fakeSocket hands what is sent to a function, so that no test opens a connection.
type fakeSocket struct {
	zmq4.Socket
	receive func(frames [][]byte)
}

func (s fakeSocket) SendMulti(m zmq4.Msg) error {
	s.receive(m.Frames)
	return nil
}

func keyed(key string) signer { return signer{key, hashes["hmac-sha256"]} }

// socketTo returns a socket whose messages are parsed and given to receive.
func socketTo(t *testing.T, receive func(message)) socket {
	return socket{fakeSocket{receive: func(frames [][]byte) {
		if m, ok := (socket{signer: keyed("key")}).parse(frames); ok {
			receive(m)
		} else {
			t.Errorf("cannot parse %q", frames)
		}
	}}, keyed("key")}
}

// The key, the text and the signature are test case 2 of RFC 4231.
func TestTheSignatureCoversFourPartsAndNoBuffer(t *testing.T) {
	parts := [][]byte{[]byte("what do "), []byte("ya want "), []byte("for "), []byte("nothing?"), []byte("a buffer")}
	equal(t, "signature", string(keyed("Jefe").sign(parts)), "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843")
	equal(t, "signature without a key", string(socket{}.sign(parts)), "")
}

func TestAnAnswerGoesBackToItsClientSigned(t *testing.T) {
	request := newMessage("execute_request", "session", struct{}{})
	request.route = [][]byte{[]byte("client")}
	var frames [][]byte
	s := socket{fakeSocket{receive: func(sent [][]byte) { frames = sent }}, keyed("key")}
	s.send(answer(request, "status", status{"busy"}))
	m, ok := s.parse(frames)
	if !ok {
		t.Fatalf("cannot parse %q", frames)
	}
	equal(t, "first frames", frames[:2], [][]byte{[]byte("client"), []byte("<IDS|MSG>")})
	equal(t, "parent", m.parent, request.header)
	equal(t, "type and session", m.Type+" "+m.Session, "status session")
	equal(t, "content", string(m.parts[contentPart]), `{"execution_state":"busy"}`)

	_, ok = socket{signer: keyed("another")}.parse(frames)
	equal(t, "accepted under another key", ok, false)
	for i := 1; i < len(frames); i++ {
		changed := slices.Clone(frames)
		changed[i] = append(slices.Clone(frames[i]), ' ')
		if _, ok = s.parse(changed); ok {
			t.Errorf("accepted with frame %d changed", i)
		}
		if _, ok = s.parse(frames[:i:i]); ok {
			t.Errorf("accepted with only %d frames", i)
		}
	}
}

func TestAddresses(t *testing.T) {
	equal(t, "tcp", connection{Transport: "tcp", IP: "127.0.0.1"}.address(5), "tcp://127.0.0.1:5")
	equal(t, "ipc", connection{Transport: "ipc", IP: "kernel"}.address(5), "ipc://kernel-5")
}

// The signature is that of the same test case, for SHA-512.
func TestTheConnectionFileChoosesTheHash(t *testing.T) {
	s, err := connection{Scheme: "hmac-sha512", Key: "Jefe"}.signer()
	if err != nil {
		t.Fatal(err)
	}
	signature := s.sign([][]byte{[]byte("what do "), []byte("ya want "), []byte("for "), []byte("nothing?")})
	equal(t, "the start of the signature", string(signature[:32]), "164b7a7bfcf819e2e395fbe73b56e0a3")
	if _, err := (connection{Scheme: "rot13", Key: "Jefe"}).signer(); err == nil {
		t.Error("an unknown scheme is accepted")
	}
}
