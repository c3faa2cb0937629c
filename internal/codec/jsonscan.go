package codec

import "bytes"

// eachJSON calls do with every record of a JSON file: the values on its lines, or the elements of its array.
// It calls endArray after the last element of such an array.
func (in *Source) eachJSON(do func(record []byte) error, endArray func() error) error {
	const space = " \t\r\n"
	inArray := false
	// split yields a record, the gap between two, or one bracket of the array around them.
	split := func(text []byte, atEOF bool) (int, []byte, error) {
		switch gap := len(text) - len(bytes.TrimLeft(text, space+",")); {
		case len(text) == 0:
			return 0, nil, nil
		case gap > 0:
			return gap, text[:gap], nil
		case text[0] == ']' && inArray:
			return 1, text[:1], nil
		case text[0] != '{' && text[0] != '[':
			line, _, _ := bytes.Cut(text[:min(len(text), 40)], []byte("\n"))
			return 0, nil, in.Errorf("a JSON record should start here, not %s", quote(string(line)))
		}
		// An array that starts with a string is itself a record: spaCy's ["text", {...}].
		if inside := bytes.TrimLeft(text[1:], space); text[0] == '[' && !inArray && bytes.ContainsAny(inside[:min(len(inside), 1)], "{[]") {
			return 1, text[:1], nil
		}
		return in.SplitJSON(text, atEOF)
	}
	err := in.EachRecord(split, func(record []byte) error {
		switch {
		case in.stopped:
			return errStopped
		case string(record) == "[":
			inArray = true
		case record[0] == ']':
			inArray = false
			return endArray()
		case record[0] == '{' || record[0] == '[':
			return do(record)
		}
		return nil
	})
	if err == nil && inArray {
		return in.Errorf("the JSON is cut off, or a bracket is not closed")
	}
	return err
}
