package overlap

import "testing"

func TestFaintOverlap(t *testing.T) {
	states := map[string][]float64{"firm": {1, 0}, "ORG": {1, 0}, "band": {0, 1}, "misc": {1, 1}, "MISC": {1, 1}}
	firms, organisations := "60 of y#/firm/ORG", "60 in z#/ORG/firm"
	for _, c := range []struct {
		name string
		a, b side
		want string
	}{
		{"each other's closest", side{"9 of x#/misc/MISC", "91 of y#/misc/"}, side{"9 in u#/MISC/misc", "91 in v#/MISC/"}, "misc = MISC"},
		{"but hardly", side{"4 of x#/misc/MISC", "96 of y#/misc/"}, side{"4 in u#/MISC/misc", "96 in v#/MISC/"}, ""},
		{"a common label under one that both have",
			side{"100 of x/band/ORG", "100 of w/band/", firms}, side{"3 in u/ORG/band", "6 in v//band", organisations}, "band <? ORG, firm = ORG"},
		{"a rare one", side{"50 of x/band/ORG", "50 of w/band/", firms}, side{"3 in u/ORG/band", "6 in v//band", organisations}, "firm = ORG"},
		{"one that is never found there", side{"150 of x/band/ORG", "100 of w/band/", firms}, side{organisations}, "firm = ORG"},
		{"two small parts",
			side{"30 of x#/band/ORG", "70 of w#/band/", "30 of y#/firm/ORG", "70 of t#/firm/"},
			side{"40 in u#/ORG/band", "20 in v#/ORG/firm", "60 in z#/ORG/"}, "band < ORG, firm < ORG"},
	} {
		if got := relate(states, c.a, c.b); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
