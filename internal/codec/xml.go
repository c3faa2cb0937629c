package codec

import (
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"
)

// newXML returns a decoder of the file. It expands no entities but HTML's.
func (in *Source) newXML() *xml.Decoder {
	d := xml.NewDecoder(in.Text)
	d.Entity = xml.HTMLEntity
	// The text is decoded already, whatever its declaration says.
	d.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return d
}

// eachXML calls do with every token that next gives, and keeps in.Line.
func (in *Source) eachXML(d *xml.Decoder, next func() (xml.Token, error), do func(xml.Token) error) error {
	for {
		in.Line, _ = d.InputPos()
		token, err := next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return in.xmlError(err)
		}
		if err := do(token); err != nil || in.stopped {
			return err
		}
	}
}

// xmlError gives an error of decoding its place.
func (in *Source) xmlError(err error) error {
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return in.ErrorAt(syntax.Line, "the XML is broken: %s", quote(syntax.Msg))
	} else if number, ok := errors.AsType[*strconv.NumError](err); ok {
		return in.Errorf("%s should be a whole number", quote(number.Num))
	} else if !strings.HasPrefix(err.Error(), in.Name) { // else it is from reading, and has its place
		return in.Errorf("%v", err)
	}
	return err
}

// attribute returns an attribute's value, whatever the letter case of its name.
func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if strings.EqualFold(a.Name.Local, name) {
			return a.Value
		}
	}
	return ""
}
