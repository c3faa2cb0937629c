package command

import (
	"fmt"
	"slices"
	"strings"
)

// Markdown returns the reference of every command. A flag that many of them share is explained once, at the end.
func (t Table) Markdown() string {
	var out strings.Builder
	shared := t.sharedFlags()
	for _, command := range t {
		h := command.help()
		fmt.Fprintf(&out, "\n### `%s`\n\n%s\n\n", h.Usage, strings.TrimSpace(sentence(h.Summary)+" "+h.Help))
		var others []string
		for _, f := range h.Flags {
			if slices.Contains(shared, f.item()) {
				others = append(others, "`"+strings.Fields(f.Flag)[0]+"`")
			} else {
				out.WriteString(f.item())
			}
		}
		if len(others) > 0 {
			fmt.Fprintf(&out, "- These [shared flags](#shared-flags): %s\n", strings.Join(others, ", "))
		}
		if len(h.Flags) > 0 {
			out.WriteString("\n")
		}
		fmt.Fprintf(&out, "```\n%s\n```\n", h.Example)
	}
	return out.String() + "\n## Shared flags\n\n" + strings.Join(shared, "")
}

func (f flagHelp) item() string { return fmt.Sprintf("- `%s`: %s\n", f.Flag, f.Help) }

// sharedFlags returns the sorted items of the flags that many commands have in the same sense. No two have one name.
func (t Table) sharedFlags() (items []string) {
	const many = 5
	counts, commonest := map[string]int{}, map[string]string{}
	for _, command := range t {
		for _, f := range command.help().Flags {
			counts[f.item()]++
			if name := strings.Fields(f.Flag)[0]; counts[f.item()] > counts[commonest[name]] {
				commonest[name] = f.item()
			}
		}
	}
	for _, item := range commonest {
		if counts[item] >= many {
			items = append(items, item)
		}
	}
	slices.Sort(items)
	return items
}
