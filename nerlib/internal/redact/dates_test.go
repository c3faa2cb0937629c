package redact

import "testing"

func TestADateKeepsItsFormat(t *testing.T) {
	for _, c := range [][3]string{ // what else the file has, a date, and that date 30 days later
		{"", "2020-02-03", "2020-03-04"}, {"", "2020-12-25T10:30:00Z", "2021-01-24T10:30:00Z"}, {"", "2020/2/3", "2020/3/4"},
		{"", "25.12.99", "24.01.00"}, {"", "12/25/2020", "01/24/2021"}, {"", "1/25/2020", "2/24/2020"},
		{"13/01/2020", "03/02/2020", "04/03/2020"}, {`01\/13\/2020`, "02/03/2020", "03/04/2020"},
		{"", "February 3, 2020", "March 4, 2020"}, {"", "22nd of FEBRUARY 2020", "23rd of MARCH 2020"}, {"", "03-May-20", "02-Jun-20"},
		{"", "3 May 2020", "2 June 2020"}, {"", "Feb. 3 2020", "Mar. 4 2020"}, {"", "3 de febrero de 2020", "4 de marzo de 2020"},
		{"", "3. Februar 2020", "4. März 2020"}, {"", "1er février 2020", "2 mars 2020"}, {"", "3 May\n2020", "2 June\n2020"},

		{"", "03/02/2020", ""}, {"", "03/03/2020", ""}, {"13/01/2020 01/13/2020", "03/02/2020", ""}, {"", "31/02/2020", ""},
		{"", "March 2020", ""}, {"", "3 March", ""}, {"", "2020", ""}, {"", "20200203", ""}, {"", "03/2020", ""}, {"", "Ilsa 3 2020", ""},
	} {
		var order DateOrder
		order.Observe(c[0])
		if got, ok := shiftDate(c[1], 30, order); got != c[2] || ok != (c[2] != "") {
			t.Errorf("%q beside %q gives %q, want %q", c[1], c[0], got, c[2])
		}
	}
}
