package nerlib

import (
	"errors"
	"math"
	"testing"

	"github.com/tagloom/tagloom/data"
)

func TestNextRanksByDoubtForEachToken(t *testing.T) {
	m := lincoln(Hier)
	pool := corpus("pool", data.Train, "all is well", "we like Tolvik", "we like Lincoln", "We like Lincoln .",
		"they say that it is in Lincoln now")
	pool.Documents = append(pool.Documents, document(data.Test, "Lincoln"))
	chosen := func(opts NextOptions) (numbers []int) {
		for _, c := range must(m.Next(t.Context(), pool, opts)).Sentences {
			numbers = append(numbers, c.Sentence)
		}
		return numbers
	}
	same(t, "the order, with no near-duplicate and no test text", chosen(NextOptions{}), "[2 4 1 0]")
	same(t, "the first two", chosen(NextOptions{Options: Options{Limit: 2}}), "[2 4]")
	same(t, "those for four tokens", chosen(NextOptions{Tokens: 4}), "[2 4]")
	same(t, "those that are left", chosen(NextOptions{Done: func(n int, _ *data.Sentence) bool { return n == 2 || n == 0 }}), "[3 4 1]")

	first := must(m.Next(t.Context(), pool, NextOptions{})).Sentences[0]
	same(t, "the guess", first.Entities, "[{8 15 City Lincoln 8 15}]")
	near(t, "the score", first.Score, -math.Log(8.0/12)/3)

	_, err := m.Next(t.Context(), pool, NextOptions{Done: func(int, *data.Sentence) bool { return true }})
	if !errors.Is(err, ErrPoolDone) {
		t.Errorf("a pool that is done gives %v", err)
	}
}
