//go:build unix

package kernel

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/nerlib/workspace"
)

// The tags of a lesson's cells.
const (
	corpusText     = "corpus-text"     // it quotes a real corpus, so its outputs are not stored
	corpusExamples = "corpus-examples" // a what-if on a real corpus, which is stored without the sentences that changed
	solutionTag    = "solution"        // the test has added it, from the folded solution
)

const solutionStart = "<details><summary>Solution</summary>"

var fencedCode = regexp.MustCompile("(?s)```\\w*\n(.*?)\n```")

// solutionCode returns the blocks of code in a lesson's folded solution.
func solutionCode(prose string) (blocks []string) {
	_, solution, _ := strings.Cut(prose, solutionStart)
	solution, _, _ = strings.Cut(solution, "</details>")
	for _, match := range fencedCode.FindAllStringSubmatch(solution, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// editCells returns a notebook with other cells, formatted as Jupyter saves it.
func editCells(t *testing.T, path string, edit func(cells []any) []any) []byte {
	var file map[string]any
	if err := json.Unmarshal(read(t, path), &file); err != nil {
		t.Fatal(err)
	}
	file["cells"] = edit(file["cells"].([]any))
	var edited bytes.Buffer
	encoder := json.NewEncoder(&edited)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	if err := encoder.Encode(file); err != nil {
		t.Fatal(err)
	}
	return edited.Bytes()
}

// withSolutions returns a lesson with the code of its solution in cells at the end.
func withSolutions(t *testing.T, path string) []byte {
	return editCells(t, path, func(cells []any) []any {
		for i, code := range solutionCode(readNotebook(t, path).prose) {
			cells = append(cells, map[string]any{
				"cell_type": "code", "id": fmt.Sprint("solution-", i), "metadata": map[string]any{"tags": []string{solutionTag}},
				"execution_count": nil, "outputs": []any{}, "source": code,
			})
		}
		return cells
	})
}

var changedSentences = regexp.MustCompile(`(?s)(<div[^>]*>(<span[^>]*>)?)?\d+ of the [\d,]+ sentences that changed.*`)

// asStored returns a lesson that has run, without the cells of its solution and the sentences of real corpora.
func asStored(t *testing.T, executed string) []byte {
	return editCells(t, executed, func(cells []any) (kept []any) {
		for _, c := range cells {
			cell := c.(map[string]any)
			switch tags, _ := cell["metadata"].(map[string]any)["tags"].([]any); {
			case slices.Contains(tags, solutionTag):
				continue
			case slices.Contains(tags, corpusText):
				cell["outputs"], cell["execution_count"] = []any{}, nil
			case slices.Contains(tags, corpusExamples):
				for _, o := range cell["outputs"].([]any) {
					forms := o.(map[string]any)["data"].(map[string]any)
					for form, end := range map[string]string{"text/plain": "", "text/html": "</div>"} {
						var whole string
						for _, line := range forms[form].([]any) {
							whole += line.(string)
						}
						forms[form] = slices.AppendSeq([]string{}, strings.Lines(changedSentences.ReplaceAllString(whole, end)))
					}
				}
			}
			kept = append(kept, cell)
		}
		return kept
	})
}

var (
	markup = regexp.MustCompile(`<[^>]*>| \| [^\]]*\]`) // HTML's, and the label of an entity
	word   = regexp.MustCompile(`\pL+`)
)

// phrases returns every run of words in a text that is too long to be a name.
func phrases(text string) (all []string) {
	const long = 8
	words := word.FindAllString(markup.ReplaceAllString(text, " "), -1)
	for i := range len(words) - long + 1 {
		all = append(all, strings.Join(words[i:i+long], " "))
	}
	return all
}

// checkQuotesNoCorpus looks in a lesson, as it is stored, for the sentences of the real corpora that it loads.
func checkQuotesNoCorpus(t *testing.T, dir string, executed, stored notebook) {
	w, err := workspace.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	theirs := map[string]bool{}
	for _, name := range realCorpora(executed.cells) {
		c, err := w.Corpus(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range c.Sentences() {
			for _, phrase := range phrases(s.Text) {
				theirs[phrase] = true
			}
		}
	}
	quotes := func(text string) []string {
		return slices.DeleteFunc(phrases(text), func(phrase string) bool { return !theirs[phrase] })
	}
	shown := stored.prose
	for _, c := range stored.cells {
		shown += "\n" + c.code + "\n" + c.text + "\n" + c.html
	}
	if found := quotes(shown); len(found) > 0 {
		t.Errorf("it would be stored with a corpus's words: %q", found[0])
	}
	for n, c := range executed.cells {
		if slices.Contains(c.tags, corpusExamples) && len(quotes(c.text)) == 0 {
			t.Errorf("cell %d should quote a corpus when it runs, but no quotation was found in:\n%s", n+1, c.text)
		}
	}
}
