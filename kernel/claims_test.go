//go:build unix

package kernel

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data/clinic"
)

// The columns of a table of scores.
const precision, recall, f1 = 0, 1, 2

// The columns of a what-if's scores. Its table of tags has a count of entities before them.
const before, after, change, low, high = 0, 1, 2, 3, 4

// Weights differ between processors much as they do between seeds. So the lessons quote no score,
// and claim only what holds by a margin.
var lessonClaims = []func(lesson){
	firstTagger, hierarchyMethod, marginals, collisions, wrongHierarchy, ownData, extending, domains, suggestions, redaction, encoders,
	fewLabels,
}

func firstTagger(l lesson) {
	l.says("three labels, PER, LOC and DATE", func(o output) bool {
		return o.count(`(?m)^[A-Z]+ +\d+$`) == 3 && o.has("PER", "LOC", "DATE")
	})
	l.says("The notes are synthetic", func(o output) bool { return o.has("synthetic") })
	l.says("falls. F1, a score that we define below, climbs", func(o output) bool {
		first, late := o.row("1"), o.row("9")
		return late[0] > first[0]+20 && late[1] < first[1]/2
	})
	l.says("The model has never seen the name Oskel, and tags it", func(o output) bool {
		notes, err := clinic.Corpus("clinic-t3")
		if err != nil {
			l.Fatal(err)
		}
		for _, s := range notes.Sentences() {
			if strings.Contains(s.Text, "Oskel") {
				return false
			}
		}
		return o.has("[Oskel | PER")
	})
	l.says("The number beside each entity is its probability", func(o output) bool { return o.count(`\| [A-Z]+ [01]\.\d\d\]`) == 3 })
	l.says("*macro* weights every label equally", func(o output) bool {
		return math.Abs(sum(o.column("(?:PER|LOC|DATE)", f1))-3*o.row("macro")[0]) < 0.31 // they are rounded
	})
	l.says("Most mistakes mix up people and places", func(o output) bool {
		const loc, per = 2, 3
		cells := o.rows("(?:O|DATE|LOC|PER)")
		wrong := 0.0
		for i, row := range cells {
			wrong += sum(row) - row[i]
		}
		return o.has("O DATE LOC PER") && 2*(cells[loc][per]+cells[per][loc]) > wrong
	})
	l.says("The same word is first a person and then a place", func(o output) bool {
		return o.count(`(?s)\[Ibrek \| PER.*\[Ibrek \| LOC`) == 1
	})
	l.says("The model finds an entity where there is none", func(o output) bool {
		return o.count(`\[(4/10 \| DATE|Cardiology \| PER)`) > 0
	})
}

func hierarchyMethod(l lesson) {
	const concat, hier = 1, 2 // after the column of gold counts
	l.says("only T3 annotates them", func(o output) bool { return o.count(`(?im)^date `) == 1 && o.from("clinic-t3").has("\nDATE ") })
	l.says("DATE has the lowest recall", func(o output) bool {
		return o.row("DATE")[recall]+5 < slices.Min(o.column("(?:PER|LOC)", recall))
	})
	l.says("T1's O includes Date", func(o output) bool {
		return o.count(`\nT1 +stands for\n(.+\n)+O .*Date`) == 1 && o.has("Name-Other", "Address-Other", "FG-Other")
	})
	l.says("so the counts multiply", func(o output) bool { return o.has("allows 3;", "allows 5;", "allows 1; so 15 sequences agree") })
	l.says("Hier is far ahead on DATE", func(o output) bool { return o.row("DATE")[concat]+5 < o.row("DATE")[hier] })
	l.says("a B- and an I- form of each other fine tag", func(o output) bool {
		return o.has("O, B-") && o.count("B-") == 11 && o.count("I-") == 11
	})
	l.says("The library gets the same number", func(o output) bool { return o.has("The two agree: true") })
	const sequence, ratio = `[\w -]+, [\w-]+, [\w-]+`, "Z_y / Z from every path:"
	l.says("A few sequences take nearly all", func(o output) bool { return sum(o.column(sequence, 0)[:3]) > 0.95*o.row(ratio)[0] })
	l.says("125 sequences agree, yet the ratio falls", func(o output) bool {
		return len(o.rows(sequence)) == 125 && o.row(ratio)[0] < l.outputOf("func sumPaths").row(ratio)[0]/2 && o.has("The two agree: true")
	})
}

func marginals(l lesson) {
	l.says("A token's marginals add up to 1", func(o output) bool {
		return every(o.rows(`\S+`), func(row []float64) bool { return math.Abs(sum(row)-1) < 0.021 }) // they are rounded
	})
	l.says("one tag takes nearly all of each row", func(o output) bool {
		return every(o.rows(`\S+`), func(row []float64) bool { return slices.Max(row) > 0.9 })
	})
	l.says("That picture is interactive", func(o output) bool { return strings.Contains(o.html, `"emissions"`) })
	l.says("The first two sentences say which, and the model is least sure of the third", func(o output) bool {
		const per, loc = 1, 2
		lincoln := o.rows("Lincoln")
		return slices.Max(lincoln[2]) < min(lincoln[0][per], lincoln[1][loc])
	})
	l.says("Click a parent's name", func(o output) bool { return strings.Contains(o.html, `"under":[{"name":"First Name"`) })
	l.says("Lincoln's O is almost zero", func(o output) bool { return o.row("Lincoln")[0] < 0.1 && slices.Max(o.row("Lincoln")) < 0.95 })
	l.says("Hover over an entity", func(o output) bool {
		return len(o.rows("    ")) == 4 && regexp.MustCompile(`title="[^"]*, probability [01]\.\d+"`).MatchString(o.html)
	})
	l.says("The two score alike here", func(o output) bool {
		scores := o.column("all", f1)
		return math.Abs(scores[0]-scores[1]) < 2
	})
	l.says(`The gold label of "June 4, 2020" is O, yet the model calls it a Date`, func(o output) bool {
		given := o.from("given the gold labels").rows("(?:June|4|2020)") // a row of a gold entity would start with a bracket
		return o.count(`(?m)^token .* Date$`) == 2 && o.count(`\nO .*Date\n`) == 1 && len(given) == 3 &&
			every(given, func(row []float64) bool { return row[len(row)-1] > 0.5 })
	})
	l.says("No, it goes to LOC", func(o output) bool {
		return o.marginals("Lincoln", "LOC")[0] > 0.8 && o.marginals("Lincoln", "PER")[0] == 0
	})
}

func collisions(l lesson) {
	const hier, concat, indep, mtl = 1, 2, 3, 4 // after the column of gold counts
	l.says("Concat is last on DATE", func(o output) bool {
		date := o.last("DATE")
		return date[concat] < min(date[hier], date[indep], date[mtl])
	})
	l.says("Hier and Concat have one head, and so have no collisions", func(o output) bool {
		n := o.row("collisions")
		return n[0] == 0 && n[1] == 0 && n[2] > 0 && n[3] > 0
	})
	total := l.outputOf("compare").row("collisions")
	l.says("Most collisions are between LOC and PER", func(o output) bool { return 2*o.row("LOC / PER")[0] > total[indep-1] })
	l.says("they collide less often than Indep's", func(o output) bool { return o.row(" +mtl")[0] < o.row("LOC / PER")[0] })
	l.says("Random is the worst rule", func(o output) bool {
		return o.row("random")[0] < slices.Min(o.column("(?:sequence|marginal)", 0)[:2])
	})
	l.says("No rule can pass the *upper bound*", func(o output) bool {
		return slices.Max(o.column("(?:random|sequence|marginal)", 0)) <= o.row("upper bound")[0]
	})
	l.says("marginal picks the mapped label of the head that is surest of its own", func(o output) bool {
		pick, vote := regexp.MustCompile(`(\w+) +clinic-t`), regexp.MustCompile(`clinic-t\d +[^.]+ ([01]\.\d\d) +(\w+)`)
		cases := regexp.MustCompile(`(?m)^ +\d+ `).Split(o.from("marginal picks").text, -1)[1:]
		return len(cases) == 5 && every(cases, func(text string) bool {
			votes := vote.FindAllStringSubmatch(text, -1)
			surest := slices.MaxFunc(votes, func(a, b []string) int { return strings.Compare(a[1], b[1]) })[1]
			return slices.ContainsFunc(votes, func(v []string) bool { return v[1] == surest && v[2] == pick.FindStringSubmatch(text)[1] })
		})
	})
	l.says("Indep's F1 falls and Hier's stays the same", func(o output) bool {
		byMarginal, byRandom := l.outputOf("compare").last("all"), o.row("all")
		return byRandom[1] == byMarginal[hier] && byRandom[2] < byMarginal[indep]
	})
}

func wrongHierarchy(l lesson) {
	l.says("it no longer includes Hospital", func(o output) bool {
		return o.count(`\nPER .*Hospital`) == 1 && o.count(`\nLOC .*Hospital`) == 0
	})
	l.says("The mean F1 moves by only a few points", func(o output) bool { return math.Abs(o.row("mean")[0]-o.row("mean")[1]) < 8 })
	l.says("the model also calls an obvious hospital a PER", func(o output) bool {
		return o.count(`(Hospital|General|Memorial|Infirmary|Clinic|Medical Center) \| PER\]`) > 0
	})
	hospitalLeads := func(o output) bool {
		table := o.from("incompatible")
		mentions := table.column(`clinic-t1 +\S+ +clinic-t3`, 0)
		return len(mentions) > 1 && 2*table.row("clinic-t1 +Hospital +clinic-t3 +LOC")[0] > sum(mentions)
	}
	l.says("Hospital against LOC has more mentions than all the other rows together", hospitalLeads)
	l.says("It puts Hospital under LOC", func(o output) bool {
		return certain(o).count(`clinic-t1/Hospital .*\n +under clinic-t3/LOC`) == 1
	})
	l.says("Yes, the same row leads", hospitalLeads)
	l.says("T3 does not annotate hospitals", func(o output) bool {
		return o.from("does not annotate").count(`\nclinic-t3 +Age>90, Hospital`) == 1
	})
}

// certain returns the relations of a suggested hierarchy, without the less certain ones that it only lists.
func certain(o output) output {
	o.text, _, _ = strings.Cut(o.text, "Less certain")
	return o
}

func ownData(l lesson) {
	l.says("It has four broad labels", func(o output) bool { return o.from("tag   wiki\n").count(`(?m)^[A-Z]+ +\d+$`) == 4 })
	l.says("Its file is in *IOB1*", func(o output) bool { return o.has("read as IOB1") })
	l.says("Wikipedia's O includes election", func(o output) bool { return o.count(`\nO +election`) == 1 })
	l.says("Most of our people are politicians, and few of Wikipedia's are", func(o output) bool {
		shares := o.row("wiki +PER")
		return shares[0] < 20 && shares[1] > 50 && o.has("overpredicted")
	})
	l.says("Real text is much harder than the clinical notes", func(o output) bool { return o.row("all")[f1] < 80 })
	l.says("Macro is below all", func(o output) bool { return o.row("macro")[0] < o.row("all")[f1] })
	l.says("a party is an ORG and an election is not an entity", func(o output) bool {
		return o.has("Union | politicalparty", "| election", "Union | ORG", "in the 2013 German federal election.")
	})
	l.says("Hier thinks Lennon likelier to be a politician than Hier+ does", func(o output) bool {
		p := o.marginals("Lennon", "politician")
		return p[0] > p[1]
	})
}

func extending(l lesson) {
	const hier, concat = 0, 1
	l.says("Base and extending have no tag in common", func(o output) bool {
		chart := o.from("Entities by tag")
		return chart.count(`(?i)person|politician`) == 1 && chart.count(`\nextending +Person .*\s*$`) == 1
	})
	l.says("Leaving it out hurts, and Person falls to zero", func(o output) bool {
		person := o.row("Person")[1:]
		return o.has("it hurts") && o.row("truth:dev")[high] < 0 && person[before] > 20 && person[after] == 0
	})
	l.says("Many sentences change", func(o output) bool { return l.stored || o.count(`of the \d\d+ sentences that changed`) == 1 })
	l.says("this cannot be told from noise", func(o output) bool {
		return o.has("cannot be told from noise") && o.row("truth:dev")[low] < 0 && o.row("truth:dev")[high] > 0
	})
	l.says("Concat hurts, and Person loses most", func(o output) bool {
		return o.has("it hurts") && o.row("Person")[1+change] == slices.Min(o.column(`\w+ +truth:dev`, 1+change))
	})
	l.says("Hier is ahead of Concat on the test split too", func(o output) bool {
		return o.row("Person +total")[concat]+5 < o.row("Person +total")[hier]
	})
	l.says("the heads collide often", func(o output) bool { return o.has("1 with more than 100 collisions") })
	l.says("It narrows", func(o output) bool {
		one, two := l.outputOf("--model concat").row("truth:dev"), o.row("truth:dev")
		return two[high]-two[low] < one[high]-one[low]
	})
}

func domains(l lesson) {
	const inDomain, mixed = 0, 1
	l.says("MaxEnt's labels are in *BILOU* form", func(o output) bool { return o.count(` [LU]-LOC `) > 0 })
	l.says("Its recall is far below its precision", func(o output) bool { return 2*o.row("all")[recall] < o.row("all")[precision] })
	mixedWins := func(o output) bool {
		row := o.row("all domains")
		total := row[len(row)-2:]
		return total[mixed] > total[inDomain]
	}
	l.says("Over all domains, mixed training wins", func(o output) bool { return mixedWins(o.from("strict matching")) })
	l.says("That also holds under *fuzzy* matching", func(o output) bool { return mixedWins(o.from("fuzzy matching")) })
	l.says("The warnings say that some sentences recur", func(o output) bool { return o.has("so this score is optimistic") })
	l.says("Token for token, in-domain text is worth more", func(o output) bool {
		return every(slices.Collect(slices.Chunk(o.row("all domains"), 2)), func(f1 []float64) bool { return f1[inDomain] > f1[mixed] })
	})
	l.says("Almost none survives", func(o output) bool { return 5*o.last("all")[f1] < o.row("all")[f1] })
}

func suggestions(l lesson) {
	l.says("put politician under PER and politicalparty under ORG", func(o output) bool {
		return certain(o).count(`/politician .*\n +under wikigold/PER|/politicalparty .*\n +under wikigold/ORG`) == 2
	})
	l.says("far better than chance", func(o output) bool {
		return o.row("Spoilt sentences in the list:")[0] > 4*o.row("In a list drawn by chance:")[0]
	})
	l.says("Each suspect comes with the label that the probes predict", func(o output) bool {
		return o.count(`\| PER`) > 0 && o.count(`\| LOC`) > 0
	})
	l.says("University goes under ORG", func(o output) bool { return certain(o).count(`/university .*\n +under wikigold/ORG`) == 1 })
	l.says("Protein has no clear relation", func(o output) bool { return o.from("no clear relation").has("/protein") })
}

func redaction(l lesson) {
	l.says("a built-in pattern found that one", func(o output) bool { return o.has("[Email]") && !o.has("example.org") })
	l.says("the beekeeper is still there", func(o output) bool { return o.has("beekeeper") && o.count(`\[(PER|LOC|DATE)\]`) > 1 })
	l.says("Recall rises and precision falls", func(o output) bool {
		plain, asked := o.row("nothing"), o.row("99%")
		return asked[0] > plain[0] && asked[1] < plain[1] && asked[0] > 95
	})
	l.says("The second divides its scores by a *temperature*", func(o output) bool {
		pictures := strings.Split(o.text, "Calibration of")
		return len(pictures) == 3 && !strings.Contains(pictures[1], "temperature") && strings.Contains(pictures[2], "at a temperature of")
	})
	l.says("both count the same entities", func(o output) bool {
		var entities []float64
		for _, picture := range strings.Split(o.text, "Calibration of")[1:] {
			bins, _, _ := strings.Cut(picture, "Token marginals")
			entities = append(entities, sum(output{t: o.t, text: bins}.column(`.* of`, 0)))
		}
		return entities[0] > 100 && entities[0] == entities[1]
	})
	l.says("it warns that the dev notes are too few", func(o output) bool { return o.has("too small to support a recall of 0.9999") })
}

func encoders(l lesson) {
	const plain, reader = 1, 2 // after the column of gold counts
	l.says("The encoder's model is ahead", func(o output) bool { return o.row("all")[reader] > o.row("all")[plain]+5 })
	l.says("The model finds one entity inside another", func(o output) bool { return o.count(`\[[^\]]*\[[^\]]*\][^\[]*\]`) > 0 })
	l.says("the scores count outermost and inner entities apart", func(o output) bool {
		const gold = 5
		return o.row("inner")[f1] > 0 && o.row("outermost")[gold]+o.row("inner")[gold] == o.row("all")[gold]
	})
	l.says("It answers in whichever of its types you list", func(o output) bool {
		return o.count(`\| (band|album|country) `) > 0 && o.count(`\| (Organization|Location) `) > 0 &&
			o.count(`\| `) == o.count(`\| (band|album|country|Organization|Location) `)
	})
	l.says("the encoder gains more", func(o output) bool {
		gains := o.column("politics:dev", change)
		return gains[1] > gains[0]+3
	})
}

func fewLabels(l lesson) {
	const taught, better = 1, 2 // after the column of gold counts
	l.says("Nearly all its tokens are *unknown*", func(o output) bool {
		return o.count(`9\d\.\d% of the tokens of ruled are unknown`) == 1
	})
	l.says("The model is right more often than the four rules for entities match at all", func(o output) bool {
		const correct = 3
		matches := o.column(`\d +(?:PER|ORG|LOC|MISC)`, 0)
		return len(matches) == 4 && o.row("all")[correct] > sum(matches)
	})
	l.says("Its weakest tag is ORG", func(o output) bool { return o.row("ORG")[f1] < slices.Min(o.column("(?:PER|LOC|MISC)", f1)) })
	l.says("Under a hundred whole sentences improve it further", func(o output) bool {
		const sentences = 1
		return o.row("few +train")[sentences] < 100 && o.last("all")[better] > o.last("all")[taught]+2
	})
	l.says("Acronyms raise ORG's recall with no training, though the rule also adds wrong entities", func(o output) bool {
		return o.row("ORG")[recall] > l.outputOf("eval taught").row("ORG")[recall] && o.count(`(?m)^1 +ORG +\d+ +\d+ +\S+ +\d+ `) == 1
	})
}
