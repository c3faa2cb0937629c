package redact

// A coverage gives each token of a field to at most one finding.
type coverage struct {
	findings []finding
	owners   []int32 // by token: its finding, counted from 1
}

func newCoverage(tokens int) *coverage {
	return &coverage{findings: []finding{{}}, owners: make([]int32, tokens)}
}

// at returns the finding that has a token, whose End is 0 if none has.
func (c *coverage) at(t int) finding { return c.findings[c.owners[t]] }

// assign gives a finding those of its tokens that are free, and those whose finding it may replace.
func (c *coverage) assign(f finding, replaces func(old finding) bool) {
	c.findings = append(c.findings, f)
	for t := f.Start; t < f.End; t++ {
		if c.owners[t] == 0 || replaces(c.at(t)) {
			c.owners[t] = int32(len(c.findings) - 1)
		}
	}
}

func always(finding) bool { return true }
func never(finding) bool  { return false }

// contains reports whether a finding has all the tokens of another, and more.
func (f finding) contains(other finding) bool {
	return f.Start <= other.Start && other.End <= f.End && other.End-other.Start < f.End-f.Start
}

// result returns the findings as they were assigned, in order. A suspected token joins a neighbour that has its label.
func (c *coverage) result(joinSuspected bool) (all []finding) {
	for t, owner := range c.owners {
		if owner == 0 {
			continue
		}
		f := c.at(t)
		if last := len(all) - 1; last >= 0 && all[last].End == t {
			before := c.at(t - 1)
			joins := joinSuspected && before.Label == f.Label && before.hides() && f.hides() && (before.By == suspected || f.By == suspected)
			if c.owners[t-1] == owner || joins {
				all[last].End++
				continue
			}
		}
		f.Start, f.End = t, t+1
		all = append(all, f)
	}
	return all
}
