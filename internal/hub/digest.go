package hub

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Digest returns the SHA-256, in hexadecimal, of the file that [Snapshot.File] finds.
//
// The file is read once. Its digest is then kept in tagloom/digests in
// [os.UserCacheDir], and holds for as long as the file's size, times and inode do.
// A downloaded file that no longer has the hub's checksum is an error.
func (s *Snapshot) Digest(ctx context.Context, name string) (string, error) {
	path, err := s.File(ctx, name)
	if err != nil {
		return "", err
	}
	before, err := stampOf(path)
	if err != nil {
		return "", err
	}
	var etag string
	if target, err := os.Readlink(path); err == nil && s.repo != nil && etagForm.MatchString(filepath.Base(target)) {
		etag = filepath.Base(target)
	}
	note := digestPath(path, etag)
	noted, _ := os.ReadFile(note)
	if digest, ok := strings.CutPrefix(string(noted), before.String()); ok && len(digest) == hex.EncodedLen(sha256.Size) {
		return digest, nil
	}

	before.settle()
	digest, err := checksum(ctx, path, etag)
	if errors.Is(err, errChecksum) {
		return "", fmt.Errorf("%s of %s has changed in the cache: %w; delete %s to fetch it again", name, s.ID, err, path)
	}
	if err != nil {
		return "", err
	}
	if after, err := stampOf(path); err != nil || after != before {
		return "", fmt.Errorf("%s changed while it was being read", path)
	}
	if note != "" && os.MkdirAll(filepath.Dir(note), 0o700) == nil {
		_ = writeAtomically(note, before.String()+digest) // it only saves time
	}
	return digest, nil
}

// digestPath returns where a file's digest is kept, or nothing if the user has no cache.
func digestPath(path, etag string) string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(cache, "tagloom", "digests", fmt.Sprintf("%x", sha256.Sum256([]byte(path+"\x00"+etag))))
}

// A stamp is metadata that changes once its file has been written to or replaced.
type stamp struct {
	size              int64
	modified, changed int64 // in nanoseconds; a program can set the first back, but not the second
	inode             uint64
}

func (s stamp) String() string {
	return fmt.Sprintf("%d %d %d %d ", s.size, s.modified, s.changed, s.inode)
}

// settle waits for the file system's clock to tick, since a write in the same tick as the last would leave the stamp as it is.
func (s stamp) settle() {
	tick := 20 * time.Millisecond
	if s.changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	time.Sleep(min(tick, tick-time.Since(time.Unix(0, s.changed))))
}

var errChecksum = errors.New("its checksum is not the one that the hub gave")

// checksum returns a file's SHA-256, after checking the file against an etag, if there is one.
func checksum(ctx context.Context, path, etag string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	digest := sha256.New()
	check, hashes := digest, io.Writer(digest)
	if len(etag) == hex.EncodedLen(sha1.Size) {
		check = sha1.New()
		fmt.Fprintf(check, "blob %d\x00", info.Size())
		hashes = io.MultiWriter(digest, check)
	}
	defer context.AfterFunc(ctx, func() { file.Close() })()                          // which interrupts the copy
	_, err = io.CopyBuffer(hashes, struct{ io.Reader }{file}, make([]byte, 256<<10)) // a bare file would ignore the buffer
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return "", err
	}
	if etag != "" && hex.EncodeToString(check.Sum(nil)) != etag {
		return "", errChecksum
	}
	return hex.EncodeToString(digest.Sum(nil)), nil
}
