package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/internal/download"
)

const (
	maxListing   = 32 << 20 // bytes
	maxRedirects = 10
)

// A listing is what the hub says of a commit.
type listing struct {
	SHA   string       `json:"sha"`
	Files []listedFile `json:"siblings"`
}

type listedFile struct {
	Name string `json:"rfilename"`
}

// A blob is what the hub says of a file.
type blob struct {
	name, address string
	etag          string // the SHA-256 of a large file, or Git's SHA-1 of a small one
	size          int64  // -1 if unknown
}

var etagForm = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// list asks which commit a revision means, and which files it has. Zero attempts means the default.
func (r *repository) list(ctx context.Context, revision string, attempts int) (listing, error) {
	var commit listing
	address := fmt.Sprintf("%s/api/models/%s/revision/%s", r.endpoint, r.id, url.PathEscape(revision))
	err := r.client.Do(ctx, download.Request{URL: address, Silence: r.askSilence, Attempts: attempts}, func(response *http.Response) error {
		if response.StatusCode != http.StatusOK {
			return r.refusal(response, revision)
		}
		body, err := io.ReadAll(io.LimitReader(response.Body, maxListing))
		if err != nil {
			return err
		}
		if json.Unmarshal(body, &commit) != nil || !commitForm.MatchString(commit.SHA) {
			return r.notAHub("names no commit")
		}
		if commitForm.MatchString(revision) && commit.SHA != revision {
			return r.notAHub("gives another commit than " + revision)
		}
		return nil
	})
	return commit, r.advise(err)
}

// describe asks for the checksum and size of a file.
func (r *repository) describe(ctx context.Context, commit, name string) (b blob, found bool, err error) {
	b = blob{name: name, address: fmt.Sprintf("%s/%s/resolve/%s/%s", r.endpoint, r.id, commit, (&url.URL{Path: name}).EscapedPath())}
	var absent bool
	head := download.Request{Method: http.MethodHead, URL: b.address, Silence: r.askSilence}
	err = r.client.Do(ctx, head, func(response *http.Response) error {
		code, served := response.Header.Get("X-Error-Code"), headerOrRedirects(response, "X-Repo-Commit")
		switch {
		case response.StatusCode == http.StatusNotFound && (code == "EntryNotFound" || code == ""):
			absent = code != ""
			return nil
		case response.StatusCode >= http.StatusBadRequest:
			return r.refusal(response, commit)
		case served != "" && served != commit:
			return r.notAHub("gives another commit than " + commit)
		}
		etag := cmp.Or(headerOrRedirects(response, "X-Linked-Etag"), response.Header.Get("ETag"))
		b.etag, b.size, found = strings.Trim(strings.TrimPrefix(etag, "W/"), `"`), response.ContentLength, true
		if size, err := strconv.ParseInt(response.Header.Get("X-Linked-Size"), 10, 64); err == nil {
			b.size = size
		}
		if !etagForm.MatchString(b.etag) {
			return r.notAHub("gives no checksum for the file")
		}
		return nil
	})
	if err != nil || found || absent {
		return b, found, r.advise(err)
	}
	// A mirror's bare 404 does not say what is missing, and an absence is remembered for good.
	listed, err := r.list(ctx, commit, 0)
	if err == nil && slices.Contains(listed.Files, listedFile{name}) {
		err = r.notAHub("lists the file but does not have it")
	}
	return b, false, err
}

// download brings a blob to path, through a partial file that a later try or
// process can finish. No other process may be writing to that file.
func (r *repository) download(ctx context.Context, b blob, partialPath, path string) error {
	partial, err := os.OpenFile(partialPath, os.O_CREATE|os.O_WRONLY, fileMode)
	if err != nil {
		return err
	}
	err = r.client.Fetch(ctx, download.File{
		Request:  download.Request{URL: b.address, Silence: r.downloadSilence},
		Size:     b.size,
		Verify:   func(path string) error { _, err := checksum(ctx, path, b.etag); return err },
		Refusal:  func(response *http.Response) error { return r.refusal(response, "main") },
		Progress: func(bytes int64) { r.report(Progress{Name: b.name, Bytes: bytes, TotalBytes: max(b.size, 0)}) },
	}, partial)
	err = errors.Join(r.advise(err), partial.Close())
	switch {
	case err == nil:
		return os.Rename(partial.Name(), path)
	case errors.Is(err, download.ErrDamaged):
		return errors.Join(fmt.Errorf("%w; try again, and check HF_ENDPOINT and any proxy", err), os.Remove(partial.Name()))
	}
	return err
}

// headerOrRedirects returns a header of a response, or of the redirects that led to it.
func headerOrRedirects(response *http.Response, name string) (value string) {
	for ; response != nil && value == ""; response = response.Request.Response {
		value = response.Header.Get(name)
	}
	return value
}

// refusal says what an error status means, and what to do.
func (r *repository) refusal(response *http.Response, revision string) error {
	status, code := response.StatusCode, response.Header.Get("X-Error-Code")
	answer := download.StatusError(response)
	remedy := "set HF_TOKEN to a token of an account that has access"
	if r.token != "" {
		remedy = "check that your token (HF_TOKEN, or the one that `hf auth login` saved) is valid and has access"
	}
	switch {
	case response.Request.URL.Host != r.endpoint.Host && response.Request.Method == http.MethodGet && code == "":
		return fmt.Errorf("the hub sends the request on, and %w; check that your proxy or firewall allows that host", answer)
	case code == "GatedRepo":
		return fmt.Errorf("the model is gated; accept its terms at %s/%s, and %s", r.endpoint.Redacted(), r.id, remedy)
	case code == "RevisionNotFound":
		return fmt.Errorf("it has no revision %q; name one of its branches, tags or commits", revision)
	case status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusNotFound:
		what := "model"
		if code == "" && revision != "main" {
			what = fmt.Sprintf("model with a revision %q", revision)
		}
		return fmt.Errorf("the hub has no such %s, or it is private (%w); check the spelling, or %s", what, answer, remedy)
	}
	return answer
}

func (r *repository) notAHub(fault string) error {
	return fmt.Errorf("%s %s; check HF_ENDPOINT and any proxy", r.endpoint.Redacted(), fault)
}

// advise adds what to do to a failure that the client gave up on.
func (r *repository) advise(err error) error {
	switch {
	case !download.IsTransient(err):
		return err
	case download.IsRateLimit(err) && r.token == "":
		return fmt.Errorf("the hub's rate limit is reached: %w; try again later, or set HF_TOKEN, since an account has a higher limit", err)
	case download.IsRateLimit(err):
		return fmt.Errorf("the hub's rate limit is reached: %w; try again later", err)
	}
	return fmt.Errorf("%s is unreachable: %w; check the network, set HF_ENDPOINT to a mirror, "+
		"or set HF_HUB_OFFLINE=1 to use only what is in the cache", r.endpoint.Redacted(), err)
}

// followRedirect follows every redirect but that of a HEAD request for a large file,
// whose own headers have the size and the checksum.
func followRedirect(next *http.Request, before []*http.Request) error {
	switch {
	case next.Method == http.MethodHead && next.Response.Header.Get("X-Linked-Size") != "":
		return http.ErrUseLastResponse
	case len(before) > maxRedirects:
		return errors.New("there are too many redirects")
	}
	return nil
}

// A bearer adds the token to each request for the endpoint's own scheme, host and
// port. Left to itself, net/http would pass it on to subdomains and other ports.
type bearer struct {
	endpoint *url.URL
	token    string
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	if b.token != "" && request.URL.Scheme == b.endpoint.Scheme && strings.EqualFold(request.URL.Host, b.endpoint.Host) {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+b.token)
	}
	return http.DefaultTransport.RoundTrip(request)
}
