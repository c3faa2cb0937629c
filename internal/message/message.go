// Package message builds errors and warnings that name options.
//
// The same option is Config.Batch to a Go program and --batch at the prompt. So a message carries its options as values,
// and whoever shows it chooses their spelling:
//
//	err := message.Errorf("the tag %q is a number", tag).Advise("name the tags with %s", message.Labels)
//	err.Error()               // the tag "3" is a number; name the tags with Options.Labels
//	message.Spell(err, flags) // the tag "3" is a number; name the tags with --labels
package message

import (
	"fmt"
	"slices"
	"strings"
)

// A Spelling returns the name by which the reader knows an option.
type Spelling func(Option) string

// A Text is a message whose options are not yet spelt. It prints, and is stored, with their Go names.
type Text struct {
	format string
	args   []any
}

// Textf is [fmt.Sprintf] for arguments that may be an [Option], another Text, or an error that holds some.
// The arguments are kept, so they must not change afterwards.
func Textf(format string, args ...any) Text { return Text{format, args} }

// Plain returns a text that names no option.
func Plain(text string) Text { return Textf("%s", text) }

// Spell returns the text with each option under the reader's name for it.
func (t Text) Spell(spell Spelling) string {
	args := slices.Clone(t.args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case Option:
			args[i] = spell(arg)
		case Text:
			args[i] = arg.Spell(spell)
		case error:
			args[i] = Spell(arg, spell)
		}
	}
	return fmt.Sprintf(t.format, args...)
}

// GoName is the spelling of an option for a Go program.
func GoName(o Option) string { return string(o) }

func (t Text) String() string { return t.Spell(GoName) }

// Equal reports whether two texts say the same.
func (t Text) Equal(other Text) bool { return t.String() == other.String() }

// Options returns the options that the text names.
func (t Text) Options() (named []Option) {
	t.Spell(func(o Option) string { named = append(named, o); return "" })
	return named
}

// MarshalText makes a Text a string in JSON.
func (t Text) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads a stored text, whose options stay as they were spelt.
func (t *Text) UnmarshalText(text []byte) error {
	*t = Plain(string(text))
	return nil
}

// An Error says what happened and, where there is something, what to do about it.
type Error struct {
	Problem Text
	Advice  Text // may be empty
}

// Errorf is [Textf] for an error. It wraps the errors among its arguments, which take the verb %v.
func Errorf(format string, args ...any) *Error { return &Error{Problem: Textf(format, args...)} }

// Advise returns the error with this advice.
func (e *Error) Advise(format string, args ...any) *Error {
	return &Error{e.Problem, Textf(format, args...)}
}

func (e *Error) Error() string { return Spell(e, GoName) }

// Options returns the options that the error names.
func (e *Error) Options() []Option { return append(e.Problem.Options(), e.Advice.Options()...) }

func (e *Error) Unwrap() (causes []error) {
	for _, arg := range e.Problem.args {
		if cause, isError := arg.(error); isError {
			causes = append(causes, cause)
		}
	}
	return causes
}

// Spell returns the message of any error, with the options of each [Error] that it wraps under the reader's names for them.
func Spell(err error, spell Spelling) string {
	var causes []error
	switch err := err.(type) { //nolint:errorlint // it unwraps one level at a time
	case *Error:
		if err.Advice.format == "" {
			return err.Problem.Spell(spell)
		}
		return err.Problem.Spell(spell) + "; " + err.Advice.Spell(spell)
	case interface{ Unwrap() error }:
		causes = append(causes, err.Unwrap())
	case interface{ Unwrap() []error }:
		causes = err.Unwrap()
	}
	text := err.Error()
	for _, cause := range causes { // a wrapper such as fmt.Errorf has copied its cause's message into its own
		if cause != nil {
			text = strings.Replace(text, cause.Error(), Spell(cause, spell), 1)
		}
	}
	return text
}
