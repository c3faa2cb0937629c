package serve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
)

// A slowModel holds each batch that has the text "hold" until it is released or cancelled, and fails on "bad" and "panic".
type slowModel struct {
	*batcher[string]
	release chan struct{}
	batches chan string
}

func newSlowModel() *slowModel {
	m := &slowModel{release: make(chan struct{}), batches: make(chan string, 100)}
	oneAtATime := lanes{make(chan struct{}, 1), make(chan struct{}, 1)}
	m.batcher = newBatcher(oneAtATime, func(ctx context.Context, texts ...string) ([]string, error) {
		m.batches <- fmt.Sprintf("%.5s", texts)
		if slices.ContainsFunc(texts, func(text string) bool { return strings.HasPrefix(text, "hold") }) {
			select {
			case <-m.release:
			case <-ctx.Done():
				m.batches <- "cancelled"
				return nil, ctx.Err()
			}
		}
		if slices.Contains(texts, "panic") {
			panic("a bug")
		} else if slices.Contains(texts, "bad") {
			return nil, errors.New("bad")
		}
		return texts, nil
	})
	return m
}

// ask returns once the request is answered or waits. Its answer is then in the string.
func (m *slowModel) ask(ctx context.Context, texts ...string) *string {
	answer := new(string)
	go func() { *answer = fmt.Sprint(m.do(ctx, texts)) }()
	synctest.Wait()
	return answer
}

func (m *slowModel) want(t *testing.T, want string) {
	t.Helper()
	synctest.Wait()
	var got []string
	for len(m.batches) > 0 {
		got = append(got, <-m.batches)
	}
	if strings.Join(got, " ") != want {
		t.Errorf("the batches are %v, want %s", got, want)
	}
}

func TestRequestsThatWaitShareABatchAndNoErrors(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, ctx := newSlowModel(), t.Context()
		m.ask(ctx, "hold")
		a, bc := m.ask(ctx, "a"), m.ask(ctx, "b", "c")
		m.release <- struct{}{}
		m.want(t, "[hold] [a b c]")

		m.ask(ctx, "hold")
		bad, fault, d := m.ask(ctx, "bad"), m.ask(ctx, "panic"), m.ask(ctx, "d")
		m.release <- struct{}{}
		m.want(t, "[hold] [bad panic d] [bad] [panic] [d]")
		got := strings.Join([]string{*a, *bc, *bad, *fault, *d}, "|")
		if got != "[a] <nil>|[b c] <nil>|[] bad|[] a fault in tagloom itself: a bug|[d] <nil>" {
			t.Errorf("got %s", got)
		}
	})
}

func TestAClientThatGoesAwayCancelsOnlyItsOwnWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newSlowModel()
		var leave []context.CancelFunc
		for _, text := range []string{"hold", "hold1", "never", "hold2"} {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			leave = append(leave, cancel)
			m.ask(ctx, text)
		}
		leave[2]()
		m.want(t, "[hold]")
		leave[0]()
		m.want(t, "cancelled [hold1 hold2]")
		leave[1]()
		m.want(t, "")
		leave[3]()
		m.want(t, "cancelled")
	})
}

func TestALongTextHoldsUpNoShortOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newSlowModel()
		ctx, leave := context.WithCancel(t.Context())
		m.ask(ctx, "hold"+strings.Repeat(" ", batchBytes))
		if short := m.ask(t.Context(), "a"); *short != "[a] <nil>" {
			t.Errorf("got %q", *short)
		}
		leave()
		m.want(t, "[hold ] [a] cancelled")
	})
}
