package hub

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestPythonFindsWhatWeFetched(t *testing.T) {
	python := needPython(t)
	newHub(t)
	s := open(t, model, "")
	want := []string{wantFile(t, s, config), wantFile(t, s, weights), "True", "1000013 []"}
	_, err := s.File(t.Context(), "vocab.txt")
	wantError(t, err, "has no file")
	t.Setenv("HF_HUB_OFFLINE", "1")
	got := run(t, python, `
import huggingface_hub as hub
print(hub.hf_hub_download("owner/model", "config.json"))
print(hub.hf_hub_download("owner/model", "model.safetensors"))
print(hub.try_to_load_from_cache("owner/model", "vocab.txt") is hub._CACHED_NO_EXIST)
cache = hub.scan_cache_dir()
print(cache.size_on_disk, cache.warnings)`)
	if got != strings.Join(want, "\n") {
		t.Errorf("Python says\n%s\nand not\n%s", got, strings.Join(want, "\n"))
	}
}

func TestWeFindWhatPythonFetched(t *testing.T) {
	python := needPython(t)
	h := newHub(t)
	run(t, python, `
import contextlib
import huggingface_hub as hub
hub.hf_hub_download("owner/model", "config.json")
hub.hf_hub_download("owner/model", "model.safetensors")
with contextlib.suppress(hub.errors.EntryNotFoundError):
    hub.hf_hub_download("owner/model", "vocab.txt")`)
	h.api.Close()
	s := open(t, model, "")
	for _, name := range []string{config, weights} {
		wantDigest(t, s, name, sha256Of(contents[name]))
	}
	if _, err := s.File(t.Context(), "vocab.txt"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a file that the model lacks gives %v", err)
	}
}

func TestAModelComesFromTheRealHub(t *testing.T) {
	if testing.Short() {
		t.Skip("it downloads 91 MB")
	}
	cache := emptyHome(t)
	const id = "sentence-transformers/all-MiniLM-L6-v2"
	s, err := Open(t.Context(), id, "", Options{})
	if err != nil {
		lacking(t, err.Error())
	}
	path, err := s.File(t.Context(), config)
	check(t, err)
	if content, _ := os.ReadFile(path); !strings.Contains(string(content), `"model_type": "bert"`) {
		t.Errorf("the config is %s", content)
	}
	const digest = "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"
	wantDigest(t, open(t, id, s.Revision), weights, digest)
	if !exists(filepath.Join(cache, "models--sentence-transformers--all-MiniLM-L6-v2", "blobs", digest)) {
		t.Error("the weights are not among the blobs")
	}
}

func run(t *testing.T, python, program string) string {
	t.Helper()
	t.Setenv("HF_HUB_DISABLE_TELEMETRY", "1")
	var log strings.Builder
	command := exec.Command(python, "-c", program)
	command.Stderr = &log
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &log)
	}
	return strings.TrimSpace(strings.ReplaceAll(string(output), "\r", ""))
}

func needPython(t *testing.T) string {
	t.Helper()
	if testing.Short() {
		t.Skip("it runs Python")
	}
	python := os.Getenv("TAGLOOM_PEER_PYTHON")
	if python == "" {
		lacking(t, "TAGLOOM_PEER_PYTHON names no Python that has huggingface_hub")
	}
	return python
}

func lacking(t *testing.T, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}
