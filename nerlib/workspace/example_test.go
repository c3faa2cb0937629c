package workspace_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// The same inputs are trained on only once.
func ExampleWorkspace_Train() {
	dir := must(os.MkdirTemp("", "workspace"))
	defer os.RemoveAll(dir)
	w := must(workspace.Open(dir))
	note := must(data.ByClusters.Annotate("Ilsa left.", []data.Mark{{Start: 0, End: 4, Label: "Name"}}))
	notes := &data.Corpus{Name: "notes", Documents: []data.Document{note}}

	for _, epochs := range []int{1, 1, 2, 1} {
		opts := workspace.TrainOptions{Config: nerlib.Config{Epochs: epochs, Hidden: 4}}
		trained := must(w.Train(context.Background(), "names", opts, notes))
		fmt.Println("epochs:", epochs, "remembered:", trained.Remembered)
	}
	// Output:
	// epochs: 1 remembered: false
	// epochs: 1 remembered: true
	// epochs: 2 remembered: false
	// epochs: 1 remembered: true
}
