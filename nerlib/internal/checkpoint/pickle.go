package checkpoint

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"
)

// The gopickle library is not used, because it allocates whatever sizes a file claims, reads every tensor into memory,
// and lets unknown classes pass. Python's pickletools.py describes the format.

// These limits bound the time and memory that any file can take. The pickle of a model with 24 layers has about 70 kB.
const (
	longestPickle = 2 << 20 // bytes
	longestText   = 1 << 10 // bytes
)

// The opcodes that Python writes for a dictionary of tensors, in protocols 2 to 5.
const (
	opProtocol, opFrame, opStop, opMark                    = 0x80, 0x95, '.', '('
	opNone, opTrue, opFalse                                = 'N', 0x88, 0x89
	opInt1, opInt2, opInt4, opLong                         = 'K', 'M', 'J', 0x8a
	opShortText, opText, opShortPython2Text, opPython2Text = 0x8c, 'X', 'U', 'T'
	opEmptyTuple, opTuple, opTuple1, opTuple2, opTuple3    = ')', 't', 0x85, 0x86, 0x87
	opEmptyList, opAppend, opAppends                       = ']', 'a', 'e'
	opEmptyDict, opSetItem, opSetItems                     = '}', 's', 'u'
	opPut1, opPut4, opMemoize, opGet1, opGet4              = 'q', 'r', 0x94, 'h', 'j'
	opGlobal, opStackGlobal, opInstance                    = 'c', 0x93, 'i'
	opReduce, opBuild, opPersistentID                      = 'R', 'b', 'Q'
)

// refusedOpcodes has Python's names for the others.
var refusedOpcodes = map[byte]string{
	'0': "POP", '1': "POP_MARK", '2': "DUP", 'F': "FLOAT", 'G': "BINFLOAT", 'I': "INT", 'L': "LONG", 'P': "PERSID", 'S': "STRING",
	'V': "UNICODE", 'B': "BINBYTES", 'C': "SHORT_BINBYTES", 'd': "DICT", 'g': "GET", 'l': "LIST", 'o': "OBJ", 'p': "PUT",
	0x81: "NEWOBJ", 0x82: "EXT1", 0x83: "EXT2", 0x84: "EXT4", 0x8b: "LONG4", 0x8d: "BINUNICODE8", 0x8e: "BINBYTES8", 0x8f: "EMPTY_SET",
	0x90: "ADDITEMS", 0x91: "FROZENSET", 0x92: "NEWOBJ_EX", 0x96: "BYTEARRAY8", 0x97: "NEXT_BUFFER", 0x98: "READONLY_BUFFER",
}

// A value is one of Python's, as far as a dictionary of tensors needs them. pythonType names it in errors.
type value interface{ pythonType() string }

type (
	none    struct{}
	boolean bool
	integer int64
	long    string // the bytes of an integer that is too large for 64 bits
	text    string
	tuple   []value
	list    struct{ items []value }
	dict    struct{ items []value } // keys and values in turn
	global  string                  // a module and a name in it, which is never called
)

func (none) pythonType() string     { return "None" }
func (boolean) pythonType() string  { return "a bool" }
func (integer) pythonType() string  { return "an int" }
func (long) pythonType() string     { return "an int" }
func (text) pythonType() string     { return "a str" }
func (tuple) pythonType() string    { return "a tuple" }
func (*list) pythonType() string    { return "a list" }
func (*dict) pythonType() string    { return "a dict" }
func (g global) pythonType() string { return string(g) }

func refused(what string) error {
	return fmt.Errorf("the pickled weights hold %s, which is refused: a pickle can run code, so only a dictionary of tensors is read. "+
		"If you trust the model, load it in Python, and save_pretrained will write it as safetensors", what)
}

// An unpickler reads pickles that follow one another. It keeps its first error, after which it reads only zeros.
type unpickler struct {
	input    *bufio.Reader
	consumed int // bytes of the input
	copied   int // items that were copied from one container to another
	err      error

	storages map[string]*storage // that the pickles have mentioned, by key

	stack []value
	marks []int // heights of the stack
	memo  map[uint64]value
}

func newUnpickler(input io.Reader) *unpickler {
	return &unpickler{input: bufio.NewReader(input), storages: map[string]*storage{}}
}

func (u *unpickler) fail(err error) {
	if u.err == nil {
		u.err = err
	}
}

// load reads the next pickle.
func (u *unpickler) load() value {
	u.stack, u.marks, u.memo = nil, nil, map[uint64]value{}
	for op := byte(u.unsigned(1)); op != opStop && u.err == nil; op = byte(u.unsigned(1)) {
		if v := u.literal(op); v != nil {
			u.push(v)
		} else {
			u.step(op)
		}
	}
	return u.pop(1)[0]
}

// literal returns the value of an opcode that needs nothing from the stack, or else nil.
func (u *unpickler) literal(op byte) value {
	switch op {
	case opNone:
		return none{}
	case opTrue, opFalse:
		return boolean(op == opTrue)
	case opInt1:
		return integer(u.unsigned(1))
	case opInt2:
		return integer(u.unsigned(2))
	case opInt4:
		return integer(int32(u.unsigned(4)))
	case opLong:
		n := u.unsigned(1)
		if n > 8 {
			return long(u.bytes(n))
		}
		return integer(int64(u.unsigned(n)<<(64-8*n)) >> (64 - 8*n))
	case opShortText, opShortPython2Text:
		return text(u.bytes(u.unsigned(1)))
	case opText, opPython2Text:
		return text(u.bytes(u.unsigned(4)))
	case opEmptyTuple:
		return tuple{}
	case opEmptyList:
		return &list{}
	case opEmptyDict:
		return &dict{}
	case opGet1:
		return u.recall(u.unsigned(1))
	case opGet4:
		return u.recall(u.unsigned(4))
	case opGlobal:
		return u.global(u.line(), u.line())
	}
	return nil
}

func (u *unpickler) step(op byte) {
	switch op {
	case opProtocol:
		u.unsigned(1)
	case opFrame:
		u.unsigned(8)
	case opMark:
		u.marks = append(u.marks, len(u.stack))
	case opTuple:
		u.push(u.popToMark())
	case opTuple1, opTuple2, opTuple3:
		u.push(u.pop(int(op-opTuple1) + 1))
	case opAppend:
		u.appendItems(u.pop(1))
	case opAppends:
		u.appendItems(u.popToMark())
	case opSetItem:
		u.setItems(u.pop(2))
	case opSetItems:
		u.setItems(u.popToMark())
	case opPut1:
		u.memo[u.unsigned(1)] = u.top()
	case opPut4:
		u.memo[u.unsigned(4)] = u.top()
	case opMemoize:
		u.memo[uint64(len(u.memo))] = u.top()
	case opStackGlobal:
		names := u.pop(2)
		u.push(u.global(string(as[text](u, names[0])), string(as[text](u, names[1]))))
	case opInstance:
		u.fail(refused(fmt.Sprintf("an instance of %q", u.line()+"."+u.line())))
	case opReduce:
		call := u.pop(2)
		u.push(u.construct(as[global](u, call[0]), as[tuple](u, call[1])))
	case opBuild: // a state_dict has the attribute _metadata, which says nothing about its numbers
		as[*dict](u, u.pop(1)[0])
		as[*dict](u, u.top())
	case opPersistentID:
		u.push(u.storage(as[tuple](u, u.pop(1)[0])))
	default:
		if name, known := refusedOpcodes[op]; known {
			u.fail(refused("the opcode " + name))
		}
		u.fail(damaged("the pickle has the unknown opcode %#x", op))
	}
}

// as returns a value that must have a certain type.
func as[T value](u *unpickler, v value) T {
	typed, ok := v.(T)
	if !ok && u.err == nil {
		u.fail(damaged("the pickle has %s out of place", v.pythonType()))
	}
	return typed
}

func (u *unpickler) bytes(n uint64) []byte {
	if n > longestText {
		u.fail(refused(fmt.Sprintf("a text of %d bytes", n)))
		return nil
	}
	content := make([]byte, n)
	u.read(content)
	return content
}

func (u *unpickler) unsigned(size uint64) uint64 {
	var digits [8]byte
	u.read(digits[:size])
	return binary.LittleEndian.Uint64(digits[:])
}

func (u *unpickler) read(dst []byte) {
	u.consumed += len(dst)
	if u.consumed > longestPickle {
		u.fail(fmt.Errorf("the pickle that lists the weights passes the limit of %d MiB", longestPickle>>20))
	}
	if u.err != nil {
		return
	}
	if _, err := io.ReadFull(u.input, dst); err != nil {
		u.fail(readFailure(err))
	}
}

func (u *unpickler) line() string {
	var line strings.Builder
	for b := byte(u.unsigned(1)); b != '\n' && u.err == nil; b = byte(u.unsigned(1)) {
		line.WriteByte(b)
		if line.Len() > longestText {
			u.fail(damaged("a name in the pickle has no end"))
		}
	}
	return line.String()
}

var errEmptyStack = damaged("the pickle uses a value that it has not made")

func (u *unpickler) push(v value) { u.stack = append(u.stack, v) }

// pop returns n values, the lowest first. It does so even if the stack lacks them.
func (u *unpickler) pop(n int) tuple {
	from := len(u.stack) - n
	if from < 0 || len(u.marks) > 0 && from < u.marks[len(u.marks)-1] {
		u.fail(errEmptyStack)
		return slices.Repeat(tuple{none{}}, n)
	}
	popped := slices.Clone(u.stack[from:])
	u.stack = u.stack[:from]
	return popped
}

func (u *unpickler) popToMark() tuple {
	if len(u.marks) == 0 {
		u.fail(errEmptyStack)
		return nil
	}
	items := u.pop(len(u.stack) - u.marks[len(u.marks)-1])
	u.marks = u.marks[:len(u.marks)-1]
	return items
}

func (u *unpickler) top() value {
	if len(u.stack) == 0 {
		u.fail(errEmptyStack)
		return none{}
	}
	return u.stack[len(u.stack)-1]
}

func (u *unpickler) recall(key uint64) value {
	if v, found := u.memo[key]; found {
		return v
	}
	u.fail(errEmptyStack)
	return none{}
}

func (u *unpickler) appendItems(items []value) {
	if l := as[*list](u, u.top()); l != nil {
		l.items = append(l.items, items...)
	}
}

func (u *unpickler) setItems(items []value) {
	if len(items)%2 != 0 {
		u.fail(damaged("the pickle has a key with no value"))
	} else if d := as[*dict](u, u.top()); d != nil {
		d.items = append(d.items, items...)
	}
}
