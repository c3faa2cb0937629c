package format

// detect names the format that the file's head shows.
func (in *input) detect() string {
	if l := guessLayout(in.headLines(), in.opts); l.fit >= 0.5 {
		return "conll"
	}
	return "text"
}
