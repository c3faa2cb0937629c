package experiment

import (
	"context"
	"slices"
	"sync"
)

// runLocally does the waiting jobs in this process, several in parallel.
func runLocally(ctx context.Context, w *worker, t *tracker) {
	jobs := make(chan job, len(t.waiting))
	for _, j := range slices.Clone(t.waiting) {
		jobs <- j
	}
	close(jobs)
	var workers sync.WaitGroup
	for range t.status.Workers {
		workers.Go(func() {
			for j := range jobs {
				if ctx.Err() != nil {
					return
				}
				t.start(j)
				if err := w.do(ctx, j); err == nil || ctx.Err() == nil {
					t.end(j, err)
				}
			}
		})
	}
	workers.Wait()
}
