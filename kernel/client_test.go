//go:build unix

package kernel

import (
	"context"
	"encoding/json"
	"path/filepath"
	"testing"
	"time"
)

// TestWithJupytersClient runs testdata/client.py, which talks to the kernel as a notebook does.
func TestWithJupytersClient(t *testing.T) {
	needKernel(t)
	stdout, _ := succeed(t, "notebook", "install", "--json")
	var installed struct{ Jupyter string }
	if err := json.Unmarshal([]byte(stdout), &installed); err != nil {
		t.Fatal(err)
	}
	script, _ := filepath.Abs("testdata/client.py")
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	defer cancel()
	python := filepath.Join(filepath.Dir(installed.Jupyter), "python3")
	cmd := process(ctx, t.TempDir(), append(tagloom().Env, workspaceVariable+"="), python, script, "--failfast")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
