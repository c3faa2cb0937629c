package hub

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

// sendSome sends the next n bytes of the weights, and leaves the response unfinished.
func sendSome(w http.ResponseWriter, r *http.Request, n int) {
	send(&limitedWriter{w, n}, r, contents[weights])
	_ = http.NewResponseController(w).Flush()
}

type limitedWriter struct {
	http.ResponseWriter
	room int
}

func (w *limitedWriter) Write(chunk []byte) (int, error) {
	if w.room == 0 {
		return 0, io.ErrShortWrite
	}
	n, err := w.ResponseWriter.Write(chunk[:min(len(chunk), w.room)])
	w.room -= n
	return n, err
}

func TestADownloadGoesOnWhereItWasCutOff(t *testing.T) {
	h := newHub(t)
	h.on("/large", func(w http.ResponseWriter, r *http.Request) { sendSome(w, r, 150_000) }) // more often than there are attempts
	opts := quick
	var reports []Progress
	opts.Progress = func(p Progress) { reports = append(reports, p) }
	s, err := Open(t.Context(), model, "", opts)
	check(t, err)
	wantFile(t, s, weights)
	if ranges := h.ranges(); len(ranges) != 7 || ranges[6] != "bytes=900000-" {
		t.Errorf("the ranges were %q", ranges)
	}
	rising := slices.IsSortedFunc(reports, func(a, b Progress) int { return int(a.Bytes - b.Bytes) })
	if !rising || reports[0] != (Progress{weights, 0, 1e6, 0}) || reports[len(reports)-1] != (Progress{weights, 1e6, 1e6, 0}) {
		t.Errorf("the progress was %v", reports)
	}
	reports = nil
	wantFile(t, s, weights)
	if reports != nil {
		t.Errorf("a cached file shows progress: %v", reports)
	}
}

func TestAnInterruptedDownloadIsFinishedByTheNext(t *testing.T) {
	h := newHub(t)
	h.on("/large", func(w http.ResponseWriter, r *http.Request) {
		sendSome(w, r, 1000)
		<-r.Context().Done()
	})
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err := fetch(ctx, model, "", weights, Options{Progress: func(p Progress) {
		if p.Bytes == 1000 {
			interrupt()
		}
	}})
	if !errors.Is(err, context.Canceled) || exists(h.blob()) {
		t.Fatalf("the interrupt gives %v, and the blob exists: %v", err, exists(h.blob()))
	}
	h.mend()
	wantFile(t, open(t, model, ""), weights)
	if ranges := h.ranges(); !slices.Equal(ranges, []string{"", "bytes=1000-"}) {
		t.Errorf("the ranges were %q", ranges)
	}
}

func TestSilenceAndBusyServersAreTriedAgain(t *testing.T) {
	h := newHub(t)
	t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "0.3")
	var tries atomic.Int32
	h.on("/large", func(w http.ResponseWriter, r *http.Request) {
		switch tries.Add(1) {
		case 1:
			refuse(w, http.StatusTooManyRequests, "")
		case 2:
			sendSome(w, r, 1000)
			<-r.Context().Done()
		default: // as a server that knows no ranges
			_, _ = io.WriteString(w, contents[weights])
		}
	})
	wantFile(t, open(t, model, ""), weights)
}

func TestWhateverIsLeftInTheCacheIsMended(t *testing.T) {
	whole := contents[weights]
	for name, c := range map[string]struct {
		suffix, content string
		ranges          []string
	}{
		"a whole partial file": {".incomplete", whole, nil},
		"a wrong partial file": {".incomplete", "wrong", []string{"bytes=5-", ""}},
		"a long partial file":  {".incomplete", whole + "more", []string{""}},
		"a sound blob":         {"", whole, nil},
		"a short blob":         {"", whole[:9], []string{""}},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t)
			write(t, h.blob()+c.suffix, c.content)
			wantFile(t, open(t, model, ""), weights)
			if ranges := h.ranges(); !slices.Equal(ranges, c.ranges) {
				t.Errorf("the ranges were %q, not %q", ranges, c.ranges)
			}
			check(t, os.Remove(h.blob())) // which leaves a link to nothing
			wantFile(t, open(t, model, ""), weights)
		})
	}
}

func TestADamagedDownloadIsNotKept(t *testing.T) {
	h := newHub(t)
	h.on("/large", func(w http.ResponseWriter, r *http.Request) {
		send(w, r, strings.Replace(contents[weights], "5", "6", 1))
	})
	_, err := fetch(t.Context(), model, "", weights, quick)
	wantError(t, err, "the download is damaged")
	if left, _ := os.ReadDir(filepath.Dir(h.blob())); len(left) > 0 {
		t.Errorf("the cache has %v", left)
	}
}

func TestManyAskAndOneDownloads(t *testing.T) {
	h := newHub(t)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if _, err := fetch(t.Context(), model, "", weights, quick); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	wantFile(t, open(t, model, ""), weights)
	if downloads := len(h.ranges()); downloads != 1 {
		t.Errorf("there were %d downloads", downloads)
	}
}

func TestACacheThatCannotBeWrittenIsNamed(t *testing.T) {
	h := newHub(t)
	write(t, h.cache, "a file in the way")
	_, err := fetch(t.Context(), model, "", config, quick)
	wantError(t, err, h.cache, "set HF_HOME")
}

func TestARateLimitIsWaitedForAndReported(t *testing.T) {
	h := newHub(t)
	limit := func(header string) {
		h.on("/api/", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("RateLimit", header)
			w.WriteHeader(http.StatusTooManyRequests)
		})
	}
	limit(`"pages";r=5;t=900, "api";r=0;t=299`)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var wait time.Duration
	_, err := Open(ctx, model, "", Options{Progress: func(p Progress) { wait = p.Wait; cancel() }})
	if !errors.Is(err, context.Canceled) || wait != 300*time.Second {
		t.Errorf("it reported a wait of %v, and gave %v", wait, err)
	}
	limit(`"api";r=0;t=3600`)
	_, err = Open(t.Context(), model, "", quick)
	wantError(t, err, "rate limit", "HF_TOKEN", "1h0m0s")
}

func TestACacheNeedsNoLocks(t *testing.T) {
	h, usual := newHub(t), takeLock
	defer func() { takeLock = usual }()
	for _, refusal := range []error{syscall.ENOSYS, syscall.ENOLCK, syscall.ENOTSUP} {
		check(t, os.RemoveAll(h.cache))
		takeLock = func(context.Context, string) (*flock.Flock, error) { return nil, refusal }
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				path, err := fetch(t.Context(), model, "", weights, quick)
				if content, _ := os.ReadFile(path); string(content) != contents[weights] {
					t.Errorf("it has %d bytes: %v", len(content), err)
				}
			})
		}
		group.Wait()
		if blobs, _ := os.ReadDir(filepath.Dir(h.blob())); len(blobs) != 1 {
			t.Errorf("the blobs are %v", blobs)
		}
	}
}

func TestAPathMayNameVariables(t *testing.T) {
	t.Setenv("SCRATCH", "/scratch")
	for path, want := range map[string]string{
		"$SCRATCH/hf": "/scratch/hf", "${SCRATCH}_1/hf": "/scratch_1/hf", "$SCRATCH_1/$": "$SCRATCH_1/$",
	} {
		t.Setenv("HF_HOME", path)
		if got := inHome("hub"); got != filepath.Join(want, "hub") {
			t.Errorf("%s gives %s", path, got)
		}
	}
}
