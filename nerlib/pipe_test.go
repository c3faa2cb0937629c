package nerlib

import (
	"bufio"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/format"
)

// converse runs a job on a pipe. The test's clock is not real, and a line that never comes fails the test as a deadlock.
func converse(t *testing.T, job format.Job, redacts bool, talk func(say func(string), hear func() string)) {
	synctest.Test(t, func(t *testing.T) {
		input, to := io.Pipe()
		from, output := io.Pipe()
		job.Path, job.Input, job.Output = "-", input, output
		go func() { output.CloseWithError(errorOf(runJob(t.Context(), job, redacts))) }()
		lines := bufio.NewReader(from)
		talk(func(text string) { must(io.WriteString(to, text)) }, func() string {
			line, err := lines.ReadString('\n')
			if err != nil {
				return err.Error()
			}
			return line
		})
		to.Close()
		_, _ = io.Copy(io.Discard, lines) // the error has been heard
	})
}

func TestAPipeIsAnsweredBeforeItEnds(t *testing.T) {
	column := format.Job{Columns: []string{"t"}}
	for _, c := range []struct {
		job     format.Job
		redacts bool
		turns   []string // what is written, and a part of the line that answers it
	}{
		{format.Job{}, false, []string{"a\n", `"text":"a\n"`, "\n", `"text":"\n"`,
			"é Ilsa\r\nhalf", `"offset":3,`, " Odo\n", `"start":5,"end":8`}},
		{format.Job{}, false, []string{`{"text":"Ilsa"}` + "\n", `"label":"Name"`, `{"text":"a"}` + "\n", `"text":"a"`}},
		{format.Job{}, false, []string{`{"tokens":["Ilsa"]}` + "\n", `"label":"Name"`, `{"tokens":["a"]}` + "\n", `"text":"a"`}},
		{column, false, []string{`{"t":"Ilsa"}` + "\n", `"label":"Name"`, `{"t":"a"}` + "\n", `"entities":[]`}},
		{column, false, []string{"id,t\n", "id,t,entities", "1,Ilsa\n", `""label"":""Name""`}},
		{format.Job{}, true, []string{"Ilsa Varn left\n", "[Name] left", "So did Varn\n", "So did [Name]"}},
		{column, true, []string{"t,more\n", "t,more", "Ilsa,no\n", "[Name],no", "a,ann@example.org\n", "seems to hold identifiers"}},
	} {
		converse(t, c.job, c.redacts, func(say func(string), hear func() string) {
			for i := 0; i < len(c.turns); i += 2 {
				say(c.turns[i])
				if got := hear(); !strings.Contains(got, c.turns[i+1]) {
					t.Errorf("%q is answered by %s, want %s", c.turns[i], got, c.turns[i+1])
				}
			}
		})
	}
}

func TestASteadyTrickleIsAnsweredToo(t *testing.T) {
	converse(t, format.Job{}, false, func(say func(string), hear func() string) {
		const lines, gap = 50, 20 * time.Millisecond
		start := time.Now()
		go func() {
			for range lines {
				time.Sleep(gap)
				say("Ilsa left.\n")
			}
		}()
		for i := range lines {
			if hear(); time.Since(start) > time.Duration(i+10)*gap {
				t.Errorf("line %d is answered after %v", i, time.Since(start))
			}
		}
	})
}

func TestAWriterThatIsOnlySlowIsRedactedAsOneDocument(t *testing.T) {
	converse(t, format.Job{}, true, func(say func(string), hear func() string) {
		say("Then Varn came\n")
		time.Sleep(30 * time.Millisecond)
		say("It was Ilsa Varn\n")
		if got := hear(); got != "Then [Name] came\n" {
			t.Errorf("got %q", got)
		}
	})
}

func TestPipedProseHasAJSONLineForEachLineAndTheEntitiesOfAFile(t *testing.T) {
	const wrapped = "The patient was seen on the ward this morning by Ilsa\nVarn, who thought that a visit to the clinic in\n" +
		"Tolvik would do.\n\n"
	const copies = 3000 // more than one piece
	text := strings.Repeat(wrapped+"é Odo left. Mercy is near.\n", copies)
	read := func(name string) (whole string, entities []data.Span, lines int) {
		for line := range strings.Lines(must(runOn(t, name, text, false, format.Job{}))) {
			var record struct {
				Offset   int
				Text     string
				Entities []data.Span
			}
			must(0, json.Unmarshal([]byte(line), &record))
			for _, e := range record.Entities {
				entities = append(entities, data.Span{Start: record.Offset + e.Start, End: record.Offset + e.End, Label: e.Label})
			}
			if lines < 10 && record.Offset != utf8.RuneCountInString(whole) {
				t.Errorf("line %d has the offset %d", lines, record.Offset)
			}
			if lines < 10 {
				whole += record.Text
			}
			lines++
		}
		return whole, entities, lines
	}
	start, piped, lines := read("-")
	_, stored, _ := read("a.txt")
	// Of the five lines in a copy, Ilsa Varn joins two.
	if !strings.HasPrefix(text, start) || lines != 4*copies || len(piped) != 4*copies || !slices.Equal(piped, stored) {
		t.Errorf("the pipe gives %d lines and %d entities, and the file %d entities", lines, len(piped), len(stored))
	}
}
