package plots

import (
	"errors"
	"io"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib"
)

type Figure struct{}

var errUnwritten = errors.New("figures cannot be drawn yet")

func (f *Figure) Write(w io.Writer, format string) error    { return errUnwritten }
func (f *Figure) Save(path string) error                    { return errUnwritten }
func F1(c *nerlib.Comparison) *Figure                       { return &Figure{} }
func Collisions(results ...*nerlib.Collisions) *Figure      { return &Figure{} }
func Curve(models ...nerlib.Info) *Figure                   { return &Figure{} }
func Confusion(e *nerlib.Errors) *Figure                    { return &Figure{} }
func Marginals(m *nerlib.Marginals) *Figure                 { return &Figure{} }
func Tags(stats ...*data.Stats) *Figure                     { return &Figure{} }
func Hierarchy(h *hierarchy.Hierarchy, closed bool) *Figure { return &Figure{} }
