package catalog

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/download"
)

// fewFiles is the most that are fetched one by one where there is an archive.
const fewFiles = 8

// fromArchive takes files out of their repository's archive, in one request, and returns those that are still missing.
// GitHub does not promise an archive's bytes, so each file is checked by itself. A mirror need not have the archive.
func (d *fetcher) fromArchive(ctx context.Context, files []file) ([]file, error) {
	wanted := map[string]file{}
	for _, f := range files {
		wanted[f.path] = f
	}
	archive := file{repository: files[0].repository, path: "archive/" + files[0].commit + ".tar.gz"}
	err := d.request(archive, func(r download.Request) error {
		return d.client.Do(ctx, r, func(response *http.Response) error { return d.unpack(response, wanted) })
	})
	if download.IsTransient(err) || ctx.Err() != nil {
		return nil, errors.Join(err, ctx.Err()) // many more requests would fare no better
	}
	return slices.DeleteFunc(files, func(f file) bool { _, missing := wanted[f.path]; return !missing }), nil
}

// unpack stores the wanted files of an archive, and deletes them from wanted.
func (d *fetcher) unpack(response *http.Response, wanted map[string]file) error {
	const mostUnpacked = 1 << 30
	if response.StatusCode != http.StatusOK {
		return download.StatusError(response)
	}
	unpacked, err := gzip.NewReader(response.Body)
	if err != nil {
		return err
	}
	members := tar.NewReader(io.LimitReader(unpacked, mostUnpacked))
	for len(wanted) > 0 {
		member, err := members.Next()
		if err != nil {
			return err
		}
		_, path, _ := strings.Cut(member.Name, "/") // after the folder that is named for the commit
		if f, ok := wanted[path]; ok && member.Size == f.size {
			if err := d.storeCopy(f, members); err != nil {
				return err
			}
			delete(wanted, path)
		}
	}
	return nil
}
