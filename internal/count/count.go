// Package count ranks and formats counts, so that figures and pages do it in the same way.
package count

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
)

// Ranked returns the keys, the most frequent first.
func Ranked(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}

// Distinct returns the keys of the items, in the order that they first occur.
func Distinct[Item any, Key comparable](items []Item, key func(Item) Key) (keys []Key) {
	for _, item := range items {
		if !slices.Contains(keys, key(item)) {
			keys = append(keys, key(item))
		}
	}
	return keys
}

// Text writes n with commas between its thousands.
func Text(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}
