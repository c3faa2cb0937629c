// Package download is the one HTTP client. It retries transient failures, waits
// when a server asks it to, resumes interrupted files, and verifies them.
package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

const longestWait = 6 * time.Minute // that a server may ask for; the Hugging Face hub counts requests over five minutes

// A Client is safe for concurrent use, and one Retry-After holds back all its requests. The zero value works.
type Client struct {
	HTTP    http.Client
	Pause   time.Duration // before the first retry, and doubled for each later one; the default is half a second
	OnRetry func()        // if set, is called before each retry
	// OnWait, if set, is called before the client waits for as long as a server has asked it to.
	OnWait func(time.Duration)

	mutex     sync.Mutex
	notBefore time.Time
}

// A Request says what to ask for, and when to give up.
type Request struct {
	Method, URL string        // the default method is GET
	Silence     time.Duration // how long the server may send nothing; the default is 20 seconds
	Attempts    int           // how many may fail in a row; the default is 4
}

// Do hands the response to use. It starts again if the server is busy or unreachable, or if use fails to read the body.
func (c *Client) Do(ctx context.Context, r Request, use func(*http.Response) error) error {
	return c.retry(ctx, r, func() (bool, error) { return false, c.send(ctx, r, 0, use) })
}

// ErrDamaged marks a download that failed its verification.
var ErrDamaged = errors.New("the download is damaged")

// A File is a request for content that can be verified. All its functions must be set.
type File struct {
	Request
	Size     int64                      // -1 if unknown
	Verify   func(path string) error    // checks the finished file
	Refusal  func(*http.Response) error // explains a status that is not worth a retry
	Progress func(bytes int64)          // is told how much the file holds, which falls if it starts again
}

// Fetch adds to out whatever it lacks of f, verifies it, and syncs it to the disk.
// If a resumed file is damaged, the fault may lie in its earlier part, so it is fetched once more from the start.
func (c *Client) Fetch(ctx context.Context, f File, out *os.File) error {
	resumed, err := c.complete(ctx, f, out)
	if resumed && errors.Is(err, ErrDamaged) {
		if err := out.Truncate(0); err != nil {
			return err
		}
		_, err = c.complete(ctx, f, out)
	}
	return err
}

func (c *Client) complete(ctx context.Context, f File, out *os.File) (resumed bool, err error) {
	furthest, err := out.Seek(0, io.SeekEnd)
	if err != nil {
		return false, err
	}
	t := &transfer{File: f, out: out, arrived: furthest}
	err = c.retry(ctx, f.Request, func() (advanced bool, err error) {
		resumed = t.arrived > 0
		if f.Size < 0 || t.arrived < f.Size {
			err = c.send(ctx, f.Request, t.arrived, t.receive)
		}
		advanced, furthest = t.arrived > furthest, max(furthest, t.arrived)
		return advanced, err
	})
	if err != nil {
		return resumed, err
	}
	err = f.Verify(out.Name())
	if err == nil {
		err = out.Sync()
	} else if ctx.Err() == nil && !errors.As(err, new(*fs.PathError)) { // a file that could not be read may be sound
		err = fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return resumed, err
}

// Copy fills an empty file from a source that is not a server, such as a member of an archive, and verifies it. Size must be known.
func (f File) Copy(out *os.File, source io.Reader) error {
	if _, err := io.Copy(&transfer{File: f, out: out}, io.LimitReader(source, f.Size+1)); err != nil {
		return err
	}
	return f.Verify(out.Name())
}

// A transfer is a File on its way to the disk.
type transfer struct {
	File
	out     *os.File
	arrived int64
}

func (t *transfer) receive(response *http.Response) error {
	switch response.StatusCode {
	case http.StatusOK: // the whole file, whatever was asked for
		if err := t.out.Truncate(0); err != nil {
			return err
		}
		t.arrived = 0
	case http.StatusPartialContent:
	case http.StatusRequestedRangeNotSatisfiable: // there is no more, and Verify will say if that is right
		return nil
	default:
		return t.Refusal(response)
	}
	t.Progress(t.arrived)
	var body io.Reader = response.Body
	if t.Size >= 0 {
		body = io.LimitReader(body, t.Size-t.arrived+1) // one byte more shows that the file is too long
	}
	_, err := io.CopyBuffer(t, body, make([]byte, 256<<10))
	if err == nil && t.arrived < t.Size {
		return transientError{error: fmt.Errorf("the download was cut off or is another file: it has %d of %d bytes", t.arrived, t.Size)}
	}
	return err
}

func (t *transfer) Write(chunk []byte) (int, error) {
	n, err := t.out.WriteAt(chunk, t.arrived)
	t.arrived += int64(n)
	t.Progress(t.arrived)
	return n, err
}

// A transientError is one that another attempt may not meet.
type transientError struct {
	error
	wait    time.Duration // if the server asked for it
	limited bool          // the server says that it has had too many requests
}

// IsTransient reports whether the client gave up on a failure that may pass, such as a lost connection or a busy server.
func IsTransient(err error) bool { return errors.As(err, new(transientError)) }

// IsRateLimit reports whether that failure is a server's limit on the number of requests.
func IsRateLimit(err error) bool {
	fault, _ := errors.AsType[transientError](err)
	return fault.limited
}

// StatusError names a response's host and status.
func StatusError(response *http.Response) error {
	return fmt.Errorf("%s answers %d %s", response.Request.URL.Host, response.StatusCode, http.StatusText(response.StatusCode))
}

// retry calls attempt until it succeeds, fails for good, or fails too often. An attempt that advanced starts the count again.
func (c *Client) retry(ctx context.Context, r Request, attempt func() (advanced bool, err error)) error {
	var pause time.Duration
	for failures := 1; ; failures++ {
		if err := c.wait(ctx, pause); err != nil {
			return err
		}
		advanced, err := attempt()
		if advanced {
			failures = 1
		}
		fault, transient := errors.AsType[transientError](err)
		switch {
		case !transient:
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case fault.wait > longestWait:
			return fmt.Errorf("%w, and asks for a wait of %v (try again then)", err, fault.wait.Round(time.Minute))
		case failures == cmp.Or(r.Attempts, 4):
			return fmt.Errorf("%w (tried %d times)", err, failures)
		case c.OnRetry != nil:
			c.OnRetry()
		}
		if fault.wait > 0 && c.OnWait != nil {
			c.OnWait(fault.wait)
		}
		c.holdBack(fault.wait)
		pause = cmp.Or(c.Pause, 500*time.Millisecond) << (failures - 1)
	}
}

// wait sleeps for pause, and then for as long as requests are held back.
func (c *Client) wait(ctx context.Context, pause time.Duration) error {
	for pause = max(pause, c.holdBack(0)); pause > 0 && ctx.Err() == nil; pause = c.holdBack(0) {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// holdBack keeps all requests back for at least wait, and returns how long they still have to wait.
func (c *Client) holdBack(wait time.Duration) time.Duration {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if until := time.Now().Add(wait); until.After(c.notBefore) {
		c.notBefore = until
	}
	return time.Until(c.notBefore)
}

// send makes one attempt, for the content from offset on. Only silence times out, so a slow line is no fault.
func (c *Client) send(ctx context.Context, r Request, offset int64, use func(*http.Response) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	request, err := http.NewRequestWithContext(ctx, r.Method, r.URL, nil)
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", "tagloom")
	request.Header.Set("Accept-Encoding", "identity") // or sizes and offsets would be those of a compressed file
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	silence := cmp.Or(r.Silence, 20*time.Second)
	timer := time.AfterFunc(silence, func() { cancel(fmt.Errorf("timed out: the server sent nothing for %v", silence)) })
	response, err := c.HTTP.Do(request)
	timer.Stop()
	if err != nil {
		return transientError{error: cmp.Or(context.Cause(ctx), errors.Unwrap(err), err)} // the wrapper may hold a signed address
	}
	body := response.Body
	defer response.Body.Close()
	if wait, busy := retryAfter(response); busy {
		return transientError{StatusError(response), wait, response.StatusCode == http.StatusTooManyRequests}
	}
	response.Body = io.NopCloser(readerFunc(func(buf []byte) (int, error) {
		timer.Reset(silence)
		n, err := body.Read(buf)
		timer.Stop()
		if err != nil && !errors.Is(err, io.EOF) {
			err = transientError{error: fmt.Errorf("the download was cut off: %w", cmp.Or(context.Cause(ctx), err))}
		}
		return n, err
	}))
	return use(response)
}

// retryAfter reports whether a response means "try later", and how long it says to wait, in seconds or until a date.
func retryAfter(response *http.Response) (wait time.Duration, busy bool) {
	status, header := response.StatusCode, response.Header.Get("Retry-After")
	answered := status == http.StatusOK || status == http.StatusPartialContent || response.Header.Get("Location") != ""
	busy = status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout ||
		header != "" && !answered // GitHub also sends the header with 403
	if date, err := http.ParseTime(header); err == nil {
		return time.Until(date), busy
	}
	seconds, _ := strconv.ParseInt(header, 10, 32)
	for limit := range strings.SplitSeq(strings.Join(response.Header.Values("RateLimit"), ","), ",") {
		if reset := resetsIn.FindStringSubmatch(limit); reset != nil && usedUp.MatchString(limit) && status == http.StatusTooManyRequests {
			left, _ := strconv.ParseInt(reset[1], 10, 32)
			seconds = max(seconds, left+1) // since it is rounded down
		}
	}
	return time.Duration(seconds) * time.Second, busy
}

// The header RateLimit: "api";r=0;t=55 says that no requests remain, and that more are allowed in 55 seconds.
var usedUp, resetsIn = regexp.MustCompile(`;\s*r\s*=\s*0\b`), regexp.MustCompile(`;\s*t\s*=\s*(\d+)`)

type readerFunc func([]byte) (int, error)

func (read readerFunc) Read(buf []byte) (int, error) { return read(buf) }
