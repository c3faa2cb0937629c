package checkpoint

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"
)

// These, and the storage types, are all the names that a pickle may use. torch/serialization.py describes both formats.
const (
	orderedDict      global = "collections.OrderedDict"
	rebuildTensor    global = "torch._utils._rebuild_tensor_v2"
	rebuildParameter global = "torch._utils._rebuild_parameter"
)

var storageTypes = map[global]safetensors.DType{
	"torch.FloatStorage": safetensors.F32, "torch.HalfStorage": safetensors.F16, "torch.BFloat16Storage": safetensors.BF16,
	"torch.DoubleStorage": safetensors.F64, "torch.LongStorage": safetensors.I64, "torch.IntStorage": safetensors.I32,
	"torch.ShortStorage": safetensors.I16, "torch.CharStorage": safetensors.I8, "torch.ByteStorage": safetensors.U8,
	"torch.BoolStorage": safetensors.BOOL,
}

// A storage is a run of numbers that lies outside the pickle. Several tensors may share one.
type storage struct {
	kind   safetensors.DType
	length int64 // in numbers
	start  int64 // in the file; 0 until it is found
}

func (s *storage) bytes() int64 { return s.length * int64(s.kind.Size()) }

// A view is a tensor as the pickle describes it. Its numbers lie within [offset, offset+span) of its storage.
type view struct {
	storage        *storage
	offset, span   int64
	shape, strides []int
}

func (*storage) pythonType() string { return "a storage" }
func (*view) pythonType() string    { return "a tensor" }

func (u *unpickler) global(module, name string) global {
	g := global(module + "." + name)
	if _, isStorage := storageTypes[g]; !isStorage && g != orderedDict && g != rebuildTensor && g != rebuildParameter {
		u.fail(refused(fmt.Sprintf("%q", g)))
	}
	return g
}

// construct returns what Python would get by calling a function.
func (u *unpickler) construct(function global, arguments tuple) value {
	switch {
	case function == orderedDict && len(arguments) == 0:
		return &dict{}
	case function == orderedDict && len(arguments) == 1:
		return u.dictOfPairs(as[*list](u, arguments[0]))
	case function == rebuildParameter && len(arguments) == 3:
		return as[*view](u, arguments[0])
	case function == rebuildTensor && len(arguments) == 6: // a seventh would say that the numbers are negated or conjugated
		return u.view(as[*storage](u, arguments[0]), u.size(arguments[1]), u.sizes(arguments[2]), u.sizes(arguments[3]))
	}
	u.fail(refused(fmt.Sprintf("a call of %q with %d arguments", function, len(arguments))))
	return none{}
}

// dictOfPairs reads an OrderedDict as Python 2 wrote it.
func (u *unpickler) dictOfPairs(pairs *list) *dict {
	d := &dict{}
	for i := 0; u.err == nil && i < len(pairs.items); i++ {
		u.copied += 2
		if pair := as[*list](u, pairs.items[i]); pair != nil && len(pair.items) == 2 && u.copied < longestPickle {
			d.items = append(d.items, pair.items...)
		} else {
			u.fail(damaged("the items of an OrderedDict are not pairs, or are too many"))
		}
	}
	return d
}

func (u *unpickler) size(v value) int {
	n := as[integer](u, v)
	if n < 0 || n > math.MaxInt32 {
		u.fail(damaged("the pickle has the size %d", n))
	}
	return int(n)
}

func (u *unpickler) sizes(v value) (sizes []int) {
	const mostDimensions = 8
	items := as[tuple](u, v)
	if len(items) > mostDimensions {
		u.fail(damaged("a tensor has %d dimensions", len(items)))
		return nil
	}
	for _, item := range items {
		sizes = append(sizes, u.size(item))
	}
	return sizes
}

// storage reads ("storage", its type, its key, its device, its length), to which the old format adds None.
func (u *unpickler) storage(id tuple) value {
	if len(id) == 6 {
		as[none](u, id[5])
		id = id[:5]
	}
	if len(id) != 5 || as[text](u, id[0]) != "storage" {
		u.fail(refused("a persistent object that is not a storage"))
		return none{}
	}
	kind, known := storageTypes[as[global](u, id[1])]
	key, s := string(as[text](u, id[2])), storage{kind: kind, length: int64(u.size(id[4]))}
	if u.storages[key] == nil {
		u.storages[key] = &s
	}
	if !known || *u.storages[key] != s {
		u.fail(damaged("the storage %q has no type, or two", key))
	}
	return u.storages[key]
}

func (u *unpickler) view(s *storage, offset int, shape, strides []int) value {
	if u.err != nil || len(shape) != len(strides) {
		u.fail(damaged("a tensor's strides do not fit its shape"))
		return none{}
	}
	if slices.Contains(shape, 0) {
		return &view{storage: s, shape: shape}
	}
	v, contiguous := &view{s, int64(offset), 1, shape, strides}, true
	for d := len(shape) - 1; d >= 0 && v.span <= s.length; d-- {
		contiguous = contiguous && (shape[d] == 1 || int64(strides[d]) == v.span)
		v.span += int64(shape[d]-1) * int64(strides[d])
	}
	if v.offset+v.span > s.length {
		u.fail(damaged("a tensor reaches outside its storage"))
	}
	if contiguous {
		v.strides = nil
	}
	return v
}

// tensors returns the entries of the pickled dictionary, once the storages have been found in the file.
func tensors(file *io.SectionReader, pickled value) (Tensors, error) {
	d, isDict := pickled.(*dict)
	if !isDict {
		return nil, refused(pickled.pythonType())
	}
	all := Tensors{}
	for pair := range slices.Chunk(d.items, 2) {
		name, isText := pair[0].(text)
		v, isTensor := pair[1].(*view)
		switch {
		case !isText:
			return nil, refused(pair[0].pythonType() + " as a key")
		case !isTensor:
			return nil, refused(fmt.Sprintf("%s under the key %q", pair[1].pythonType(), name))
		case v.storage.start == 0:
			return nil, damaged("the numbers of %q are missing", name)
		case v.storage.start > file.Size()-v.storage.bytes():
			return nil, cutShort(file)
		}
		size := int64(v.storage.kind.Size())
		numbers := io.NewSectionReader(file, v.storage.start+v.offset*size, v.span*size)
		all[string(name)] = Tensor{v.shape, string(name), v.storage.kind, numbers, v.strides}
	}
	return all, nil
}

// readTorchZip reads the format of PyTorch 1.6 and later: FOLDER/data.pkl, and each storage as FOLDER/data/KEY.
func readTorchZip(file *io.SectionReader) (Tensors, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, fmt.Errorf("the weights are damaged or cut short: %w", err)
	}
	members := map[string]*zip.File{}
	for _, member := range archive.File {
		_, name, _ := strings.Cut(member.Name, "/")
		members[name] = member
	}
	if members["data.pkl"] == nil {
		return nil, errors.New("the weights are a zip archive with no data.pkl, so torch.save did not write them")
	}
	if order := members["byteorder"]; order != nil && order.UncompressedSize64 != uint64(len("little")) {
		return nil, errBigEndian
	}
	pickle, err := members["data.pkl"].Open()
	if err != nil {
		return nil, damaged("%w", err)
	}
	defer pickle.Close()
	u := newUnpickler(pickle)
	pickled := u.load()
	if u.err != nil {
		return nil, u.err
	}
	for key, s := range u.storages {
		member := members["data/"+key]
		switch {
		case member == nil:
			continue
		case member.Method != zip.Store:
			return nil, errors.New("the weights are compressed, which torch.save never does: load them in Python, and save them again")
		case member.UncompressedSize64 != uint64(s.bytes()):
			return nil, damaged("the storage %q does not have the length that the pickle gives", key)
		}
		if s.start, err = member.DataOffset(); err != nil {
			return nil, damaged("%w", err)
		}
	}
	return tensors(file, pickled)
}

var errBigEndian = errors.New("the weights were saved on a big-endian machine: load them in Python, and save them as safetensors")

// readTorchStream reads the older format. It has five pickles: a magic number, a version, facts about the machine, the
// dictionary, and the keys of the storages. Those follow in that order, each after its length, and always little-endian.
func readTorchStream(file *io.SectionReader) (Tensors, error) {
	const magic = long("\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19")
	u := newUnpickler(io.NewSectionReader(file, 0, file.Size()))
	if first, _ := u.load().(long); first != magic {
		u.fail(errors.New("the weights are a pickle that torch.save did not write"))
	}
	u.load()
	u.load()
	pickled, keys := u.load(), as[*list](u, u.load())
	if u.err != nil {
		return nil, u.err
	}
	at := int64(u.consumed)
	for _, key := range keys.items {
		s := u.storages[string(as[text](u, key))]
		if s == nil || s.start != 0 || u.err != nil {
			return nil, damaged("the list of storages does not fit the tensors")
		}
		var length [8]byte
		if err := readAt(file, length[:], at); err != nil {
			return nil, err
		}
		if binary.LittleEndian.Uint64(length[:]) != uint64(s.length) {
			return nil, damaged("the storage %q does not have the length that the pickle gives", key)
		}
		s.start = at + int64(len(length))
		at = s.start + s.bytes()
	}
	return tensors(file, pickled)
}
