package message

import (
	"strings"
	"testing"
)

func TestDidYouMean(t *testing.T) {
	few, many := []string{"T1", "person", "组织"}, strings.Fields("a b c d e f g h i j k l hospital")
	for _, c := range []struct {
		name  string
		valid []string
		want  string
	}{
		{"PERSON", few, `; did you mean "person"?`},
		{"per", few, `; did you mean "person"?`},
		{"T4", few, `; did you mean "T1"?`},
		{"xy", few, "; choose from T1, person, 组织"},
		{"地点", few, "; choose from T1, person, 组织"},
		{"hostelry", many, ""},
		{"Name", []string{"time"}, "; choose from time"},
		{"nmae", []string{"time", "Name"}, `; did you mean "Name"?`},
		{"anything", nil, ""},
	} {
		if got := DidYouMean(c.name, c.valid); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
