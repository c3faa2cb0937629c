package main

import "embed"

// source is what notebook cells are compiled against, and the lessons.
//
// A pattern cannot say "but no tests", so these spell out the ways in which a name
// can fail to end in _test.go, at each depth. Each must match some file.
// TestSourceHoldsEveryPackage names any file that they miss.
//
//go:embed */*[^t].go     */*[^s]t.go                     */*[^t]est.go
//go:embed */*/*[^t].go   */*/*[^s]t.go   */*/*[^e]st.go  */*/*[^t]est.go
//go:embed */*/*/*[^t].go */*/*/*[^s]t.go
//go:embed nerlib/internal/simd/*.s
//go:embed data/catalog/catalog.yaml data/catalog/files.txt hierarchy/ready/*.yaml kernel/go.sh kernel/run.py
//go:embed go.mod go.sum LICENSE notebooks/*.ipynb
var source embed.FS
