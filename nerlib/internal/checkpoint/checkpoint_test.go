package checkpoint

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readBytes(file []byte) (Tensors, error) {
	return Read(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
}

func sample(name string) []byte { return must(os.ReadFile(filepath.Join("testdata", name+".bin"))) }

var samples = []string{"zip", "zip-protocol4", "stream", "stream-protocol5"}

// numbers reads a tensor a row at a time.
func numbers(t Tensor) (all []float32, err error) {
	read, err := t.Rows()
	if err != nil {
		return nil, err
	}
	cols := 1
	for _, size := range t.Shape[1:] {
		cols *= size
	}
	all = make([]float32, t.Shape[0]*cols)
	for i := 0; i < t.Shape[0] && err == nil; i++ {
		err = read(all[i*cols:][:cols], i)
	}
	return all, err
}

func TestWhatTorchSavesIsRead(t *testing.T) {
	for _, file := range samples {
		all := must(readBytes(sample(file)))
		for name, want := range map[string]string{
			"matrix":       "[4 6] [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23] <nil>",
			"transposed":   "[6 4] [0 6 12 18 1 7 13 19 2 8 14 20 3 9 15 21 4 10 16 22 5 11 17 23] <nil>",
			"part":         "[2 3] [8 9 10 14 15 16] <nil>",
			"tail":         "[4] [20 21 22 23] <nil>",
			"cube":         "[2 2 3] [0 4 8 12 16 20 1 5 9 13 17 21] <nil>",
			"half":         "[3] [0 1 2] <nil>",
			"bfloat":       "[3] [0 1 2] <nil>",
			"parameter":    "[2] [1 2] <nil>",
			"position_ids": "[1 3] [] position_ids is stored as I64",
			"repeated":     "[5 2] [] the weights are damaged", // or a small file could claim any amount of memory
			"empty":        "[0] [] the weights are damaged",
		} {
			read, err := numbers(all[name])
			if got := fmt.Sprint(all[name].Shape, read, err); !strings.HasPrefix(got, want) {
				t.Errorf("%s of %s is %s, want %s", name, file, got, want)
			}
		}
	}
}

// zipped returns an archive with a pickle, and the storage "0" of two floats: 1 and 2.
func zipped(pickle string, method uint16) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	must(io.WriteString(must(w.CreateHeader(&zip.FileHeader{Name: "model/data.pkl"})), pickle))
	must(io.WriteString(must(w.CreateHeader(&zip.FileHeader{Name: "model/data/0", Method: method})), "\x00\x00\x80\x3f\x00\x00\x00\x40"))
	must(0, w.Close())
	return file.Bytes()
}

// As Python 2 wrote them: text is bytes, a size may be a long, and an OrderedDict is made from a list of pairs.
const (
	python2Tensor = "ctorch._utils\n_rebuild_tensor_v2\n" +
		"((U\x07storagectorch\nFloatStorage\nU\x010U\x03cpu\x8a\x01\x02tQK\x00K\x02\x85K\x01\x85\x89NtR"
	python2 = "\x80\x02ccollections\nOrderedDict\n]](U\x01w" + python2Tensor + "ea\x85R."
)

func TestWhatPython2SavedIsRead(t *testing.T) {
	if got := must(numbers(must(readBytes(zipped(python2, zip.Store)))["w"])); !slices.Equal(got, []float32{1, 2}) {
		t.Errorf("got %v", got)
	}
}

var refusedPickles = map[string]string{
	"\x80\x02cos\nsystem\nU\x04true\x85R.":                            `"os.system", which is refused`,
	"cposix\nsystem\n(S'true'\ntR.":                                   `"posix.system", which is refused`,
	"\x80\x04\x8c\x08builtins\x8c\x04eval\x93.":                       `"builtins.eval", which is refused`,
	"(U\x04trueisubprocess\nPopen\n.":                                 `an instance of "subprocess.Popen"`,
	"\x80\x02ctorch.storage\n_load_from_bytes\n.":                     `"torch.storage._load_from_bytes"`,
	"\x80\x02c\x1b[2J\nx\n.":                                          `"\x1b[2J.x"`,
	"\x80\x02ctorch\nFloatStorage\nK\x01\x85R.":                       `a call of "torch.FloatStorage"`,
	"\x80\x02ccollections\nOrderedDict\n)\x81.":                       "the opcode NEWOBJ",
	"\x80\x02\x82\x01.......":                                         "the opcode EXT1",
	"\x80\x02X\xff\xff\xff\xff....":                                   "a text of 4294967295 bytes",
	"\x80\x02(U\x06moduletQ.":                                         "a persistent object",
	"\x80\x02" + python2Tensor + "}b.":                                "a tensor out of place",
	"\x80\x02h\x07.......":                                            "a value that it has not made",
	"\x80\x02" + strings.Repeat("(", longestPickle):                   "passes the limit of 2 MiB",
	strings.Replace(python2, "K\x00K\x02", "K\x01K\x02", 1):           "outside its storage",
	strings.Replace(python2, "K\x01\x85", "J\xff\xff\xff\xff\x85", 1): "the size -1",
}

func TestAnythingButTensorsIsRefusedByName(t *testing.T) {
	wantError := func(file []byte, want string) {
		t.Helper()
		if _, err := readBytes(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %s", err, want)
		}
	}
	stream := sample("stream")
	header := stream[:bytes.Index(stream, []byte("\x80\x02ccollections"))]
	for pickle, want := range refusedPickles {
		wantError(zipped(pickle, zip.Store), want)
		wantError([]byte(pickle), want)
		wantError(slices.Concat(header, []byte(pickle)), want)
	}
	wantError(zipped("\x80\x02}U\x05epochK\x03s.", zip.Store), `an int under the key "epoch"`)
	wantError(zipped("\x80\x02].", zip.Store), "hold a list")
	wantError(zipped(python2, zip.Deflate), "compressed")
	wantError(zipped(strings.Replace(python2, "U\x010", "U\x011", 1), zip.Store), `the numbers of "w" are missing`)
	wantError(zipped(strings.Replace(python2, "\x8a\x01\x02", "K\x09", 1), zip.Store), "does not have the length")
	wantError([]byte(python2), "torch.save did not write")
}

func TestAFileThatIsCutAnywhereIsRefused(t *testing.T) {
	for _, name := range samples {
		file := sample(name)
		for n := range file {
			if _, err := readBytes(file[:n]); err == nil {
				t.Fatalf("%d of the %d bytes of %s are accepted", n, len(file), name)
			}
		}
	}
}

// readWithinLimit reads all that a file has, and fails if that takes more memory than the file's size accounts for.
func readWithinLimit(t *testing.T, file []byte, limit uint64) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	all, _ := readBytes(file)
	for _, tensor := range all {
		_, _ = numbers(tensor)
	}
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; taken > limit {
		t.Fatalf("a file of %d bytes took %d", len(file), taken)
	}
}

func TestRepeatsOfALargeValueTakeLittleMemory(t *testing.T) {
	const n = 100_000
	pairs := "ccollections\nOrderedDict\nq\x00](NNeq\x01](" + strings.Repeat("h\x01", n) + "e\x85q\x02"
	readWithinLimit(t, []byte("\x80\x02"+pairs+strings.Repeat("h\x00h\x02R", n)+"."), 256<<20)
}

// Run it with: go test ./nerlib/internal/checkpoint -fuzz=Read -fuzztime=30s
func FuzzRead(f *testing.F) {
	for _, name := range samples {
		f.Add(sample(name), false)
	}
	f.Add([]byte("\x38\x00\x00\x00\x00\x00\x00\x00"+`{"w":{"dtype":"F16","shape":[1,2],"data_offsets":[0,4]}}abcd`), false)
	f.Add([]byte(python2), true)
	for pickle := range refusedPickles {
		f.Add([]byte(pickle[:min(len(pickle), 200)]), true)
	}
	f.Fuzz(func(t *testing.T, file []byte, inZip bool) {
		limit := 4<<20 + 1000*uint64(len(file))
		if inZip {
			file = zipped(string(file), zip.Store)
		}
		readWithinLimit(t, file, limit)
	})
}
