package hub

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tagloom/tagloom/internal/text"
)

// settings are what Hugging Face's clients read from the environment.
type settings struct {
	cache    string
	endpoint *url.URL
	token    string
	offline  bool

	askSilence, downloadSilence time.Duration // how long the server may send nothing
}

func readSettings() (settings, error) {
	s := settings{
		cache:           cmp.Or(pathIn("HF_HUB_CACHE"), pathIn("HUGGINGFACE_HUB_CACHE"), inHome("hub")),
		offline:         isTrue(cmp.Or(os.Getenv("HF_HUB_OFFLINE"), os.Getenv("TRANSFORMERS_OFFLINE"))),
		askSilence:      secondsIn("HF_HUB_ETAG_TIMEOUT", 10*time.Second),
		downloadSilence: secondsIn("HF_HUB_DOWNLOAD_TIMEOUT", 20*time.Second),
	}
	if !isTrue(os.Getenv("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
		saved, _ := os.ReadFile(cmp.Or(pathIn("HF_TOKEN_PATH"), inHome("token"))) // most models need none
		s.token = strings.TrimSpace(text.TrimBOM(cmp.Or(os.Getenv("HF_TOKEN"), os.Getenv("HUGGING_FACE_HUB_TOKEN"), string(saved))))
	}
	if s.cache == "" {
		return s, errors.New("there is no folder to keep models in; set HF_HOME to one")
	}
	cache, err := filepath.Abs(s.cache)
	if err != nil {
		return s, fmt.Errorf("cannot find the cache of models: %w", err)
	}
	endpoint, err := url.Parse(strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"))
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return s, errors.New("HF_ENDPOINT must be a URL that starts with http:// or https://")
	}
	s.cache, s.endpoint = cache, endpoint
	return s, nil
}

// inHome returns a path in HF_HOME, or nothing if the user has no home. The default is the same on every system.
func inHome(name string) string {
	if home := pathIn("HF_HOME"); home != "" {
		return filepath.Join(home, name)
	}
	if cache := pathIn("XDG_CACHE_HOME"); cache != "" {
		return filepath.Join(cache, "huggingface", name)
	}
	if user, err := os.UserHomeDir(); err == nil {
		return filepath.Join(user, ".cache", "huggingface", name)
	}
	return ""
}

// pathIn returns the path in a variable, where ~ is the user's home. As in Python's os.path.expandvars,
// the variables that it names are replaced by their values, and one that is not set stays as it is written.
func pathIn(variable string) string {
	path := os.Getenv(variable)
	if user, err := os.UserHomeDir(); err == nil && strings.HasPrefix(filepath.ToSlash(path)+"/", "~/") {
		path = filepath.Join(user, path[1:])
	}
	return namedVariable.ReplaceAllStringFunc(path, func(written string) string {
		if value, set := os.LookupEnv(strings.Trim(written, "${}%")); set && (written[0] == '$' || runtime.GOOS == "windows") {
			return value
		}
		return written
	})
}

var namedVariable = regexp.MustCompile(`\$\w+|\$\{[^}]*\}|%\w+%`)

func secondsIn(variable string, otherwise time.Duration) time.Duration {
	if seconds, err := strconv.ParseFloat(os.Getenv(variable), 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second))
	}
	return otherwise
}

func isTrue(value string) bool {
	return slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(value))
}
