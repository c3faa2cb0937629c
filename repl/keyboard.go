package repl

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"sync"
	"syscall"
	"unicode"
	"unicode/utf8"

	"github.com/c-bata/go-prompt"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/tagloom/tagloom/internal/render"
)

// A keyboard stands between go-prompt and the terminal. go-prompt takes whatever
// one read returns for one key, and leaves the terminal raw.
type keyboard struct {
	prompt.ConsoleParser
	ended context.Context

	cooked *term.State
	width  int // as go-prompt was told it

	mu      sync.Mutex // go-prompt reads on a goroutine of its own
	pending []byte     // read, but not yet handed over
	entered bool       // the line is complete, so later keys belong to the next
	pasting bool
	afterCR bool
	hungUp  bool
}

var errNoKey = errors.New("no key yet")

func (k *keyboard) Setup() (err error) {
	if k.cooked, err = term.GetState(int(os.Stdin.Fd())); err != nil {
		return err
	}
	k.entered = false
	if err := k.ConsoleParser.Setup(); err != nil {
		return err
	}
	_, err = io.WriteString(os.Stdout, ansi.SetBracketedPasteMode)
	return err
}

func (k *keyboard) TearDown() error {
	_, err := io.WriteString(os.Stdout, ansi.ResetBracketedPasteMode)
	if err = errors.Join(err, k.ConsoleParser.TearDown()); k.cooked == nil {
		return err
	}
	return errors.Join(err, term.Restore(int(os.Stdin.Fd()), k.cooked))
}

// GetWinSize claims endless rows: go-prompt uses them only to refuse a short window.
func (k *keyboard) GetWinSize() *prompt.WinSize {
	k.width = render.Width(os.Stdout)
	return &prompt.WinSize{Row: math.MaxUint16, Col: uint16(k.width)}
}

func (k *keyboard) menuRows() uint16 {
	if _, rows, err := term.GetSize(int(os.Stdout.Fd())); err == nil && rows > 0 {
		return uint16(max(1, min(8, rows-2)))
	}
	return 8
}

func (k *keyboard) resized() bool { return k.width != render.Width(os.Stdout) }

// gone reports whether the program or its terminal has ended.
func (k *keyboard) gone() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.hungUp || k.ended.Err() != nil
}

// waiting reports whether more keys are on their way.
func (k *keyboard) waiting() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.entered || len(k.pending) > 0
}

// pasted reports whether the last line was ended by a paste, and not by the Enter key.
func (k *keyboard) pasted() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.pasting
}

func (k *keyboard) discard() { k.pending, k.pasting = nil, false }

// Read returns one key, or one run of whole characters.
func (k *keyboard) Read() ([]byte, error) {
	if k.gone() {
		return []byte{ansi.ESC}, nil // any key makes go-prompt ask whether to exit
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	for !k.entered {
		if key := k.next(); key != nil {
			return key, nil
		}
		more, err := k.ConsoleParser.Read()
		k.hungUp = err == nil && len(more) == 0 || errors.Is(err, syscall.EIO)
		if len(more) == 0 {
			if len(k.pending) == 1 && k.pending[0] == ansi.ESC { // no sequence follows
				k.pending = nil
				return []byte{ansi.ESC}, nil
			}
			break
		}
		k.pending = append(k.pending, more...)
	}
	return nil, errNoKey
}

// next takes the first key of what is pending, or returns nil if there is no whole one.
func (k *keyboard) next() []byte {
	for len(k.pending) > 0 {
		size := keySize(k.pending)
		if size == 0 {
			return nil
		}
		key, afterCR := k.pending[:size], k.afterCR
		k.pending, k.afterCR = k.pending[size:], key[0] == '\r'
		switch {
		case string(key) == ansi.BracketedPasteStart || string(key) == ansi.BracketedPasteEnd:
			k.pasting = string(key) == ansi.BracketedPasteStart
		case key[0] == '\n' && afterCR:
		case key[0] == '\r' || key[0] == '\n':
			k.entered = true
			return key
		case key[0] == '\t' && k.pasting:
			return []byte{' '}
		case key[0] >= ' ' && key[0] != ansi.DEL:
			if text := bytes.Map(printable, key); len(text) > 0 {
				return text
			}
		case !k.pasting && prompt.GetKey(key) != prompt.NotDefined:
			return key
		}
	}
	return nil
}

func printable(r rune) rune {
	if unicode.IsControl(r) {
		return -1
	}
	return r
}

// keySize returns the length of the escape sequence, control key or text that input starts with, or 0 if that is cut off.
func keySize(input []byte) (size int) {
	switch {
	case bytes.HasPrefix(input, []byte("\x1b[")):
		if end := bytes.IndexFunc(input[2:], func(r rune) bool { return r < ' ' || r >= '@' }); end >= 0 {
			return end + 3
		}
		return 0
	case bytes.HasPrefix(input, []byte("\x1bO")) && len(input) > 2:
		return 3
	case input[0] == ansi.ESC && len(input) == 1:
		return 0
	case input[0] < ' ' || input[0] == ansi.DEL:
		return 1
	}
	for size < len(input) && input[size] >= ' ' && input[size] != ansi.DEL && utf8.FullRune(input[size:]) {
		_, n := utf8.DecodeRune(input[size:])
		size += n
	}
	return size
}
