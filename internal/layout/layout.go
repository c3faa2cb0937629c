// Package layout turns results into pages for people to read.
//
// Each kind of result has one function that returns a [page.Page]. The terminal and the HTML writer both draw pages,
// so a result reads the same in either. Package report is the public entry point, and holds the layouts that users call by name.
package layout
