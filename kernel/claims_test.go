//go:build unix

package kernel

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// The columns of a table of scores.
const precision, recall, f1 = 0, 1, 2

// Weights differ between processors much as they do between seeds. So the lessons assert
// only what the method implies, and put the rest as questions.
var lessonClaims = []func(lesson){
	firstTagger, hierarchyMethod, marginals, collisions, wrongHierarchy, ownData, extending, domains, suggestions, redaction, encoders,
	fewLabels,
}

func firstTagger(l lesson) {
	l.says("three labels, PER, LOC and DATE", 1, func(o output) bool {
		return o.count(`(?m)^(PER|LOC|DATE) `) == 3 && o.has("synthetic")
	})
	l.says("The loss falls and F1 climbs", 2, func(o output) bool {
		first, late := o.row("1"), o.row("9")
		return late[0] > first[0]+20 && late[1] < first[1]
	})
	l.says("The number beside each entity is its probability", 3, func(o output) bool { return o.count(`\| [A-Z]+ [01]\.\d\d\]`) > 1 })
	l.says("*macro* weights every label equally", 4, func(o output) bool {
		return math.Abs(o.row("PER")[f1]+o.row("LOC")[f1]+o.row("DATE")[f1]-3*o.row("macro")[0]) < 0.31 // they are rounded
	})
	l.says("sees the same workspace", 6, func(o output) bool { return o.count(`\nfirst .* synthetic notes`) > 0 })
}

func hierarchyMethod(l lesson) {
	const concat, hier = 1, 2 // after the column of gold counts
	l.says("each parent gains an Other child", 3, func(o output) bool { return o.has("Name-Other", "Address-Other", "FG-Other") })
	l.says("T1's O includes Date", 3, func(o output) bool { return o.count(`\nT1 +stands for\n(.+\n)+O .*Date`) == 1 })
	l.says("so the counts multiply", 4, func(o output) bool { return o.has("allows 3;", "allows 5;", "allows 1; so 15 sequences agree") })
	l.says("tell Concat that a date is *not* an entity", 5, func(o output) bool { return o.row("DATE")[concat] < o.row("DATE")[hier] })
	l.says("a begin (B-) and an inside (I-) form of each other fine tag", 6, func(o output) bool { return o.has("O, B-", "23 states") })
	l.says("it runs the forward algorithm twice", 7, func(o output) bool { return o.has("The two agree: true") })
}

func marginals(l lesson) {
	l.says("this cell only fetches it", 1, func(o output) bool { return o.has("from an earlier training") })
	l.says("That picture is interactive", 2, func(output) bool { return strings.Contains(l.cells[1].html, `"emissions"`) })
	l.says("a token's marginals add up to 1", 3, func(o output) bool {
		return len(o.rows("Lincoln")) == 3 && !slices.ContainsFunc(o.rows("Lincoln"), func(row []float64) bool {
			sum := 0.0
			for _, p := range row {
				sum += p
			}
			return math.Abs(sum-1) > 0.021 // they are rounded
		})
	})
	l.says("Click a parent's name", 4, func(output) bool { return strings.Contains(l.cells[3].html, `"under":[{"name":"First Name"`) })
	l.says("Hover over an entity", 5, func(o output) bool {
		return len(o.rows("    ")) == 4 && regexp.MustCompile(`title="[^"]*, probability [01]\.\d+"`).MatchString(l.cells[4].html)
	})
	l.says("which is rare in a trained model", 6, func(o output) bool { return math.Abs(o.row("all")[f1]-o.last("all")[f1]) < 4 })
	l.says("the model calls it a Date, and the gold labels do not rule that out", 7, func(o output) bool {
		return slices.Max(o.last("Date")) > 0.5 && o.count(`\nO .*Date\n`) == 1
	})
}

func collisions(l lesson) {
	const hier, concat, indep, mtl = 1, 2, 3, 4 // after the column of gold counts
	l.says("its curve scores the combination of the best epochs so far", 1, func(o output) bool {
		summary := regexp.MustCompile(`Dev F1 (\S+) at epoch (\d+)`).FindStringSubmatch(o.text)
		return o.count(`(?m)^`+summary[2]+` .* `+regexp.QuoteMeta(summary[1])+` .*kept$`) > 0
	})
	l.says("Concat is behind on DATE", 2, func(o output) bool {
		date := o.last("DATE")
		return 3*date[concat] < date[hier]+date[indep]+date[mtl]
	})
	l.says("Hier and Concat have one head, and cannot collide at all", 2, func(o output) bool {
		n := o.row("collisions")
		return n[0] == 0 && n[1] == 0 && n[2] > 0
	})
	l.says("each head's own label, and the T3 label that it maps to", 3, func(o output) bool {
		return o.count(`clinic-t[12] +(Name|Last Name|First Name) [\d.]+ +PER|clinic-t[12] +(Address|Street|City|Hospital) [\d.]+ +LOC`) > 0
	})
	l.says("The paper tries three rules", 5, func(o output) bool { return len(o.rows("(?:random|sequence|marginal)")) == 3 })
	l.says("Indep's three heads on one sentence, each in its own labels", 6, func(o output) bool {
		return o.count("The head of") == 3 && o.count(`clinic-t3\ntoken .* PER`) == 1
	})
}

func wrongHierarchy(l lesson) {
	l.says("it no longer includes Hospital", 1, func(o output) bool {
		return o.count(`\nPER .*Hospital`) == 1 && o.count(`\nLOC .*Hospital`) == 0
	})
	l.says("the probability leaks from one to the other", 5, func(o output) bool {
		return slices.Max(o.last("General")) < slices.Max(o.row("General"))
	})
	l.says("the mentions that two corpora label incompatibly", 6, func(o output) bool {
		return o.count(`clinic-t1 +Hospital +clinic-t3 +LOC`) == 1
	})
}

func ownData(l lesson) {
	l.says("Wikipedia's includes election", 6, func(o output) bool { return o.count(`\nO +election`) == 1 })
	l.says("Most of our people are politicians, and few of Wikipedia's are", 6, func(o output) bool {
		shares := o.row("wiki +PER")
		return shares[0] < 20 && shares[1] > 50
	})
	l.says("a rare label is hardest", 7, func(o output) bool { return o.row("macro")[0] < o.row("all")[f1] })
	l.says("a party is an ORG and an election is not an entity", 8, func(o output) bool {
		return o.has("| politicalparty", "| election", "| ORG", "federal election.")
	})
}

func extending(l lesson) {
	const hier, concat = 0, 2
	l.says("The two now have no tag in common", 2, func(o output) bool {
		return o.count(`\nPerson `) == 1 && o.count(`\n(person|politician|scientist) `) == 0
	})
	l.says("Person falls to zero", 3, func(o output) bool { return o.last("Person")[2] == 0 && o.last("Person")[1] > 20 })
	l.says("this cannot be told from noise", 4, func(o output) bool { return o.has("cannot be told from noise", "sentences that changed") })
	l.says("Concat is behind Hier", 5, func(o output) bool { return o.row("Person +total")[concat] < o.row("Person +total")[hier] })
	l.says("the heads collide often", 5, func(o output) bool { return o.has("1 with more than 100 collisions") })
	l.says("Concat's trouble is recall", 6, func(o output) bool { return o.row("concat")[precision] > o.row("concat")[recall]+10 })
}

func domains(l lesson) {
	const inDomain, mixed = 0, 1
	l.says("Its recall is far below its precision", 1, func(o output) bool { return 2*o.row("all")[recall] < o.row("all")[precision] })
	l.says("Over all domains, mixed training wins", 2, func(o output) bool {
		return o.last("all domains")[mixed] > o.last("all domains")[inDomain]
	})
	l.says("Token for token, in-domain text is worth more", 3, func(o output) bool {
		return !slices.ContainsFunc(slices.Collect(slices.Chunk(o.row("all domains"), 2)), func(f1 []float64) bool {
			return f1[inDomain] <= f1[mixed]
		})
	})
}

func suggestions(l lesson) {
	l.says("relate politician to PER and politicalparty to ORG", 2, func(o output) bool {
		return o.count(`/politician .*\n +(under|same as) wikigold/PER|/politicalparty .*\n +(under|same as) wikigold/ORG`) == 2
	})
	l.says("far better than chance", 4, func(o output) bool {
		return o.row("Spoilt sentences in the list:")[0] > 4*o.row("In a list drawn by chance:")[0]
	})
}

func redaction(l lesson) {
	l.says("the beekeeper is still there", 2, func(o output) bool { return o.has("beekeeper") && o.count(`\[(PER|LOC|DATE)\]`) > 0 })
	l.says("Recall rises and precision falls", 3, func(o output) bool {
		plain, asked := o.row("nothing"), o.row("99%")
		return asked[0] > plain[0] && asked[1] < plain[1] && asked[0] > 95
	})
	l.says("The second picture divides the CRF's scores by a *temperature*", 4, func(o output) bool {
		return o.count("Calibration of") == 2 && o.count("at a temperature of") == 1
	})
}

func encoders(l lesson) {
	const plain, reader = 1, 2 // after the column of gold counts
	l.says("The encoder's model is ahead", 3, func(o output) bool { return o.row("all")[reader] > o.row("all")[plain]+5 })
	l.says("It is still a CRF on top, so pins work", 4, func(output) bool { return strings.Count(l.cells[3].html, `"emissions"`) == 2 })
}

func fewLabels(l lesson) {
	const taught, more = 1, 2 // after the column of gold counts
	l.says("Every other token is *unknown*", 3, func(o output) bool { return o.count(`9\d\.\d% of the tokens of ruled are unknown`) == 1 })
	l.says("The model is right more often than the rules match at all", 5, func(o output) bool {
		const correct = 3
		return o.row("all")[correct] > o.row("1 +PER")[0]+o.row("2 +ORG")[0]+o.row("3 +LOC")[0]+o.row("4 +MISC")[0]
	})
	l.says("A few dozen whole sentences improve it further", 7, func(o output) bool { return o.last("all")[more] > o.last("all")[taught] })
}
