package archive

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tagloom/tagloom/nerlib/internal/nn"
)

type header struct{ Name string }

var words = []string{"Zoë", "", strings.Repeat("long", 40)} // The last length takes two bytes.

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func sample() *Archive {
	a := New("model")
	SetHeader(a, header{"tiny"})
	a.PutWords("words", words)
	a.PutNumbers("counts", []uint32{7, math.MaxUint32})
	a.PutMatrix("net.w", []float32{1, 2, 3, 4, 5, -0.5}, 2, 3)
	return a
}

func written(t *testing.T, a *Archive) []byte {
	t.Helper()
	var file bytes.Buffer
	if n, err := a.WriteTo(&file); err != nil || n != int64(file.Len()) {
		t.Fatalf("WriteTo wrote %d bytes and returned %d, %v", file.Len(), n, err)
	}
	return file.Bytes()
}

func anySize(float64) error { return nil }

// load reads and opens a file, as loading a model does.
func load(file []byte, kind string) (*Archive, header, error) {
	var h header
	content, err := Read(bytes.NewReader(file), kind, anySize)
	if err != nil {
		return nil, h, err
	}
	a, err := Open(content, kind, &h)
	return a, h, err
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	file := written(t, sample())
	equal(t, "the same content written again", written(t, sample()), file)
	a, h, err := load(file, "model")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "header", h, header{"tiny"})
	equal(t, "words", a.Words("words"), words)
	equal(t, "numbers", Numbers[uint32](a, "counts"), []uint32{7, math.MaxUint32})
	equal(t, "little-endian bytes", a.Bytes("counts"), []byte{7, 0, 0, 0, 255, 255, 255, 255})
	equal(t, "size", a.Size(), (5+1+162)+2*4+6*4)

	var weights nn.Weights
	w := weights.Add("w", 2, 3)
	a.Weights("net.", weights)
	equal(t, "second row", w.Row(1), []float32{4, 5, -0.5})
	a.PutWeights("copy.", weights)
	equal(t, "weights put back", Numbers[float32](a, "copy.w"), []float32{1, 2, 3, 4, 5, -0.5})
	equal(t, "error", a.Err(), nil)
}

func TestADamagedFileIsRefused(t *testing.T) {
	file := written(t, sample())
	damaged := map[string][]byte{
		"a changed header":      bytes.Replace(file, []byte("tiny"), []byte("tidy"), 1),
		"a changed tensor":      bytes.Replace(file, []byte("long"), []byte("lung"), 1),
		"a changed tensor name": bytes.Replace(file, []byte("counts"), []byte("mounts"), 1),
		"a byte too many":       append(slices.Clone(file), 0),
		"plain text":            []byte("This is not a model at all."),
	}
	for name, content := range damaged {
		if _, _, err := load(content, "model"); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: got %v, want ErrDamaged", name, err)
		}
	}
	for n := range file {
		_, _, whenRead := load(file[:n], "model")
		_, whenOpened := Open(file[:n:n], "model", new(header))
		if !errors.Is(whenRead, ErrDamaged) || !errors.Is(whenOpened, ErrDamaged) {
			t.Fatalf("the first %d bytes: got %v and %v, want ErrDamaged", n, whenRead, whenOpened)
		}
	}
}

func TestErrorsNameTheKindAndTheVersion(t *testing.T) {
	a := sample()
	_, whenRead := Read(bytes.NewReader(written(t, a)), "checkpoint", anySize)
	_, whenOpened := Open(written(t, a), "checkpoint", new(header))
	for _, err := range []error{whenRead, whenOpened} {
		if err == nil || err.Error() != "this is not a tagloom checkpoint, or the file is damaged" {
			t.Errorf("another kind: got %v", err)
		}
	}
	_, _, err := load(written(t, a), "model")
	equal(t, "the latest version", err, nil)
	later := bytes.Replace(written(t, a), fmt.Appendf(nil, `"version":"%d"`, formatVersion), []byte(`"version":"9"`), 1)
	if _, _, err = load(later, "model"); err == nil || !strings.HasSuffix(err.Error(), "use a newer tagloom") {
		t.Errorf("a later version: got %v", err)
	}
}

func TestContentThatDoesNotFitFailsTheArchive(t *testing.T) {
	weights := func(name string, rows, cols int) (ws nn.Weights) {
		ws.Add(name, rows, cols)
		return ws
	}
	for name, read := range map[string]func(*Archive){
		"missing weights":    func(a *Archive) { a.Weights("net.", weights("v", 2, 3)) },
		"transposed weights": func(a *Archive) { a.Weights("net.", weights("w", 3, 2)) },
		"a NaN": func(a *Archive) {
			a.PutMatrix("w", []float32{1, float32(math.NaN())}, 1, 2)
			a.Weights("", weights("w", 1, 2))
		},
		"a word that is cut short": func(a *Archive) {
			a.PutBytes("words", []byte("\x03ab"))
			a.Words("words")
		},
	} {
		a := sample()
		read(a)
		a.Fail(errors.New("a later error"))
		if n, err := a.WriteTo(io.Discard); n != 0 || !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: wrote %d bytes with the error %v, want none and ErrDamaged", name, n, err)
		}
	}
}

func TestReadTakesNoMoreThanTheHeaderAccountsFor(t *testing.T) {
	file := written(t, sample())
	longer := bytes.NewReader(append(slices.Clone(file), make([]byte, 1000)...))
	_, err := Read(longer, "model", anySize)
	equal(t, "error", err, nil)
	equal(t, "bytes left after one that shows the file is too long", longer.Len(), 999)

	refusal, r := errors.New("too large"), bytes.NewReader(file)
	_, err = Read(r, "model", func(size float64) error {
		equal(t, "size to allow", size, float64(len(file)))
		return refusal
	})
	if !errors.Is(err, refusal) || r.Len() < sample().Size() {
		t.Errorf("got %v with %d bytes unread, want the refusal before any tensor is read", err, r.Len())
	}

	broken := errors.New("the disk failed")
	failing := io.MultiReader(bytes.NewReader(file[:len(file)-1]), iotest.ErrReader(broken))
	if _, err = Read(failing, "model", anySize); !errors.Is(err, broken) {
		t.Errorf("got %v, want the reader's error", err)
	}
}
