package redact

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tagloom/tagloom/internal/text"
)

// A DateOrder is what a file shows of how it writes a date such as 03/04/2020. The zero value shows nothing.
type DateOrder struct{ dayFirst, monthFirst bool }

// numericDate has four digits in its year, or else slashes, so that no dose or address passes for one. JSON may escape a slash.
var numericDate = regexp.MustCompile(`(?:^|[^\d./-])(\d\d?)(?:[.-](\d\d?)[.-]\d{4}|\\?/(\d\d?)\\?/\d\d(?:\d\d)?)\b`)

// Observe notes the dates of a text that can be read in only one way.
func (o *DateOrder) Observe(content string) {
	const months, days = 12, 31
	for _, date := range numericDate.FindAllStringSubmatch(content, -1) {
		first, _ := strconv.Atoi(date[1]) // both are digits
		second, _ := strconv.Atoi(date[2] + date[3])
		if min(first, second) > 0 && max(first, second) <= days {
			o.dayFirst = o.dayFirst || first > months && second <= months
			o.monthFirst = o.monthFirst || second > months && first <= months
		}
	}
}

// monthNames has each language's months. Where two languages share a name, the first has it.
var monthNames = [][]string{
	strings.Fields("january february march april may june july august september october november december"),
	strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec"),
	strings.Fields("jan feb mar apr may jun jul aug sept oct nov dec"),
	strings.Fields("enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"),
	strings.Fields("januar februar märz april mai juni juli august september oktober november dezember"),
	strings.Fields("janvier février mars avril mai juin juillet août septembre octobre novembre décembre"),
}

// dateShape has three fields. The first two may have an ordinal's ending, and a time of day may follow.
var dateShape = regexp.MustCompile(`(?i)^(\d+|\pL+)(st|nd|rd|th|er)?(\s+(?:of|de)\s+|[\s\pP]*)` +
	`(\d+|\pL+)(st|nd|rd|th)?(\s+del?\s+|[\s\pP]*)(\d+)((?:t|,? )\d\d?:\d\d[\d:.]*z?(?: ?[ap]m)?)?$`)

// shiftDate returns a date some days later, written as it was. It fails for a text that is not one whole, unambiguous date.
func shiftDate(date string, days int, order DateOrder) (shifted string, ok bool) {
	m := dateShape.FindStringSubmatch(date)
	if m == nil {
		return "", false
	}
	parts := m[1:] // a field, its ending and a separator; the same again; the last field; the time
	y, mo, d, ok := placesOf(parts, order)
	if !ok {
		return "", false
	}
	year, _ := strconv.Atoi(parts[y])
	day, _ := strconv.Atoi(parts[d])
	month, _ := strconv.Atoi(parts[mo])
	var names []string
	if hasLetter(parts[mo]) {
		names, month = monthNamed(parts[mo], parts[2], parts[mo+2])
	}
	const century = 2000 // of a year with two digits; it only decides which years are leap years
	if len(parts[y]) == 2 {
		year += century
	}
	was := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if int(was.Month()) != month || was.Day() != day || len(parts[y]) != 2 && len(parts[y]) != 4 {
		return "", false
	}
	now := was.AddDate(0, 0, days)
	padded := parts[d][0] == '0' || parts[mo][0] == '0' || len(parts[d]) == 2 && (len(parts[mo]) == 2 || names != nil && parts[2] == "-")
	number := func(n int) string {
		if padded {
			return fmt.Sprintf("%02d", n)
		}
		return strconv.Itoa(n)
	}
	parts[y], parts[d] = fmt.Sprintf("%04d", now.Year())[4-len(parts[y]):], number(now.Day())
	if names != nil {
		parts[mo] = inCaseOf(parts[mo], names[now.Month()-1])
	} else {
		parts[mo] = number(int(now.Month()))
	}
	if y != 0 && parts[d+1] != "" {
		parts[d+1] = inCaseOf(parts[d+1], ordinalEnding(parts[d+1], now.Day()))
	}
	return strings.Join(parts, ""), true
}

// placesOf returns which of a date's parts are its year, its month and its day.
func placesOf(parts []string, order DateOrder) (year, month, day int, ok bool) {
	const first, second, last, months = 0, 3, 6, 12
	a, errA := strconv.Atoi(parts[first])
	b, errB := strconv.Atoi(parts[second])
	switch {
	case errA != nil && errB != nil:
		return 0, 0, 0, false
	case errB == nil && (parts[second+1]+parts[second+2] == "" || errA == nil && parts[first+2] == ""): // one number was taken for two
		return 0, 0, 0, false
	case errA != nil:
		return last, first, second, true
	case len(parts[first]) == len("yyyy"):
		return first, second, last, true
	case errB != nil, a > months, b <= months && order.dayFirst && !order.monthFirst:
		return last, second, first, true
	}
	return last, first, second, b > months || order.monthFirst && !order.dayFirst
}

// monthNamed returns a month's number, or 0, and the list that has its name. What stands beside it may show its language.
func monthNamed(name, between, after string) (names []string, month int) {
	const short, german, french = 1, 4, 5
	lists := monthNames
	switch {
	case between == ". ":
		lists = slices.Concat(monthNames[german:], monthNames)
	case strings.EqualFold(name, "mai"):
		lists = monthNames[french:]
	case after == "-" || after == "" || after == "/": // as in 03-May-2020
		lists = slices.Concat(monthNames[short:], monthNames)
	}
	for _, names := range lists {
		if i := slices.IndexFunc(names, func(n string) bool { return text.Key(n) == text.Key(name) }); i >= 0 {
			return names, i + 1
		}
	}
	return nil, 0
}

func ordinalEnding(old string, day int) string {
	switch {
	case strings.EqualFold(old, "er") && day == 1:
		return old
	case strings.EqualFold(old, "er"):
		return ""
	case day%10 >= 1 && day%10 <= 3 && day/10 != 1:
		return []string{"st", "nd", "rd"}[day%10-1]
	}
	return "th"
}

// inCaseOf returns a word in the letter case of another.
func inCaseOf(other, word string) string {
	switch {
	case word == "" || !hasCapital(other):
		return word
	case hasSmall(other):
		return text.Capitalised(word)
	}
	return strings.ToUpper(word)
}
