package kernel

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"github.com/natefinch/atomic"
)

const lessonsDir = "notebooks" // in the source

type labOptions struct {
	dir       string // the folder that it shows, and that the lessons are copied to
	workspace string
	port      int // 0 for Jupyter's choice
	noBrowser bool
	ready     func(lab)
}

// A lab is a JupyterLab that listens.
type lab struct {
	URL       string `json:"url"` // with its token
	Folder    string `json:"folder"`
	Workspace string `json:"workspace"`
}

// serveLab installs the kernel, copies out the lessons, and serves JupyterLab on the
// loopback interface until it is shut down or ctx ends. Neither is an error.
func (s *setup) serveLab(ctx context.Context, opts labOptions) error {
	dir, err := filepath.Abs(opts.dir)
	if err != nil {
		return err
	}
	if exists(dir) && !isFolder(dir) {
		return fmt.Errorf("%s is a file: name the folder that JupyterLab should show", opts.dir)
	}
	if _, err := s.install(ctx, true); err != nil {
		return err
	}
	copied, err := copyLessons(s.source, dir)
	if err != nil {
		return err
	}
	s.trust(ctx, dir, copied)
	if !linkWorkspace(dir, opts.workspace) {
		s.step("in a terminal in " + opts.dir + ", reach the lessons' models with --workspace " + opts.workspace)
	}
	args := []string{"lab", "--ip=127.0.0.1", "--ServerApp.root_dir=" + dir, "--MappingKernelManager.default_kernel_name=" + kernelName,
		"--ServerApp.log_level=INFO",          // which has the address
		"--LabApp.expose_app_in_browser=True", // through which a reloaded page gets the outputs that it has missed
		// JupyterLab would otherwise go online for news and lists of extensions.
		"--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"}
	if len(copied) > 0 {
		s.step("copied the lessons to " + opts.dir)
		args = append(args, "--LabApp.default_url=/lab/tree/"+url.PathEscape(copied[0]))
	}
	if opts.port != 0 {
		args = append(args, fmt.Sprint("--port=", opts.port), "--ServerApp.port_retries=0")
	}
	if opts.noBrowser {
		args = append(args, "--no-browser")
	}
	if os.Geteuid() == 0 { // as in most containers
		args = append(args, "--allow-root")
	}
	scratch, err := os.MkdirTemp("", "tagloom-lab-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	cmd, err := s.jupyterCommand(ctx, dir, opts.workspace, scratch, args...)
	if err != nil {
		return err
	}
	var warming sync.WaitGroup
	defer warming.Wait()
	serving, stopWarming := context.WithCancel(ctx)
	defer stopWarming()
	log := &labLog{ready: func(url, host string) {
		awaitListener(ctx, host)
		opts.ready(lab{url, dir, opts.workspace})
		warming.Go(func() { s.warmInBackground(serving) })
	}}
	cmd.Stdout, cmd.Stderr = log, log
	s.step("starting JupyterLab")
	if err := cmd.Run(); ctx.Err() == nil {
		return failure(ctx, "run JupyterLab", err, string(log.tail))
	}
	return nil
}

// trust signs lessons as the user's own, or JupyterLab would not run the scripts of their stored pictures.
func (s *setup) trust(ctx context.Context, dir string, lessons []string) {
	if len(lessons) > 0 {
		// If this fails, the pictures are static until their cells run.
		_ = process(ctx, dir, nil, s.jupyter, append([]string{"trust"}, lessons...)...).Run()
	}
}

// linkWorkspace makes a workspace the one that tagloom finds in dir, unless that has its own. It reports whether it is.
func linkWorkspace(dir, workspace string) bool {
	link := filepath.Join(dir, ".tagloom")
	if os.MkdirAll(workspace, 0o700) != nil {
		return false
	}
	relative, _ := filepath.Rel(dir, workspace)
	if sameFile(dir+string(filepath.Separator)+relative, workspace) { // not so if dir is reached by a link
		_ = os.Symlink(relative, link)
	} else {
		_ = os.Symlink(workspace, link)
	}
	return sameFile(link, workspace)
}

// awaitListener waits until JupyterLab listens, which is a moment after it prints its address.
func awaitListener(ctx context.Context, host string) {
	for deadline := time.Now().Add(30 * time.Second); ctx.Err() == nil && time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if conn, err := net.Dial("tcp", host); err == nil {
			conn.Close()
			return
		}
	}
}

// A labLog watches JupyterLab's output for its address, and keeps the end of it.
type labLog struct {
	ready func(url, host string) // nil once called
	tail  []byte
}

var labAddress = regexp.MustCompile(`(http://(127\.0\.0\.1:\d+)/\S*)\n`)

func (l *labLog) Write(b []byte) (int, error) {
	l.tail = append(l.tail, b...)
	if l.ready != nil {
		if match := labAddress.FindSubmatch(l.tail); match != nil {
			l.ready(string(match[1]), string(match[2]))
			l.ready = nil
		}
	}
	l.tail = l.tail[max(0, len(l.tail)-8192):]
	return len(b), nil
}

// copyLessons writes to dir the lessons that it lacks, and returns their names.
func copyLessons(source fs.FS, dir string) (copied []string, err error) {
	lessons, err := fs.Glob(source, lessonsDir+"/*.ipynb")
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	for _, lesson := range lessons {
		target := filepath.Join(dir, path.Base(lesson))
		if _, err := os.Lstat(target); err == nil {
			continue
		}
		content, err := fs.ReadFile(source, lesson)
		if err != nil {
			return nil, err
		}
		if err := atomic.WriteFile(target, bytes.NewReader(content)); err != nil {
			return nil, err
		}
		copied = append(copied, path.Base(lesson))
	}
	return copied, nil
}
