package command

import (
	"context"

	"github.com/tagloom/tagloom/internal/widget"
	"github.com/tagloom/tagloom/plots/page"
)

// A Notebook is a cell that can hold widgets. They go on working after the cell has ended, until it runs again.
type Notebook interface {
	// Show displays a widget, or another page where the front end has no widgets.
	Show(w *widget.Widget, instead page.Page)
	// Attach loads a widget that has no display of its own, but takes over a live picture with the ID that it returns.
	// The ID is empty if nobody is there to use the widget.
	Attach(w *widget.Widget) (id string)
	// Go runs a function in the background. Its context ends when the cell's widgets do.
	Go(func(context.Context))
}
