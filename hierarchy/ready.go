package hierarchy

import (
	"embed"
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/internal/message"
)

//go:embed ready/*.yaml
var readyFiles embed.FS

// ReadyNames returns the names of the ready-made hierarchies.
func ReadyNames() []string { return []string{"paper", "general", "biomedical", "meddocan", "suc"} }

// Ready returns a hierarchy that comes with tagloom. They are this project's own designs.
// The comment at the top of each YAML file says what it covers, and what it is based on.
func Ready(name string) (*Hierarchy, error) {
	if !slices.Contains(ReadyNames(), name) {
		return nil, fmt.Errorf("there is no ready-made hierarchy %q%s", name, message.DidYouMean(name, ReadyNames()))
	}
	f, err := readyFiles.Open("ready/" + name + ".yaml")
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return Read(f, name)
}
