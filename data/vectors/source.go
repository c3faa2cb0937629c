package vectors

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/text"
)

// openSource returns the unpacked content of src, and the file to close after reading it.
func openSource(src string) (io.Reader, io.Closer, error) {
	name, member := src, ""
	if at := strings.LastIndex(strings.ToLower(src), ".zip:"); at >= 0 {
		if _, err := os.Stat(src); err != nil {
			name, member = src[:at+len(".zip")], src[at+len(".zip:"):]
		}
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, nil, err
	}
	r, err := unpack(f, member)
	if err != nil {
		f.Close()
		return nil, nil, fmt.Errorf("%s: %w", name, err)
	}
	return r, f, nil
}

func unpack(f *os.File, member string) (io.Reader, error) {
	stat, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case stat.IsDir():
		return nil, errors.New("this is a folder; name the file of vectors in it")
	case stat.Size() > maxUnpacked:
		return nil, errTooLarge
	}
	r := bufio.NewReader(f)
	if member != "" || startsWith(r, "PK\x03\x04") {
		archive, err := zip.NewReader(f, stat.Size())
		if err != nil {
			return nil, fmt.Errorf("the archive is damaged or cut off: %w", err)
		}
		content, err := openMember(archive, f.Name(), member)
		if err != nil {
			return nil, err
		}
		r = bufio.NewReader(content)
	}
	return text.Unpack(r)
}

var errTooLarge = fmt.Errorf("a file of vectors may have at most %d GiB, unpacked", maxUnpacked>>30)

// openMember opens the named file of an archive, or its only one if member is empty.
func openMember(archive *zip.Reader, name, member string) (io.Reader, error) {
	var files []*zip.File
	var names []string
	for _, f := range archive.File {
		if !f.FileInfo().IsDir() && !strings.HasPrefix(path.Base(f.Name), ".") { // a Mac adds hidden files
			files, names = append(files, f), append(names, f.Name)
		}
	}
	at := slices.Index(names, member)
	switch {
	case len(files) == 0:
		return nil, errors.New("the archive is empty")
	case member == "" && len(files) == 1:
		at = 0
	case member == "":
		const mostShown = 12
		return nil, fmt.Errorf("the archive holds %d files: %q; pick one, as in %q",
			len(names), names[:min(len(names), mostShown)], name+":"+names[0])
	case at < 0:
		return nil, fmt.Errorf("the archive has no file %q%s", member, message.DidYouMean(member, names))
	}
	if files[at].UncompressedSize64 > maxUnpacked {
		return nil, errTooLarge
	}
	return files[at].Open()
}

func startsWith(r *bufio.Reader, prefix string) bool {
	head, _ := r.Peek(len(prefix))
	return string(head) == prefix
}
