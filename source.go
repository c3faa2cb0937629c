package main

import "embed"

// source is what notebook cells are compiled against, and the lessons.
//
// A pattern cannot say "but no tests", so these spell out, at each depth, ways in
// which a name can fail to end in _test.go. TestSourceHoldsEveryPackage names any
// file that they miss.
//
//go:embed */*[^t].go     */*[^s]t.go     */*[^_]????.go     */????.go
//go:embed */*/*[^t].go   */*/*[^s]t.go   */*/*[^_]????.go   */*/????.go
//go:embed */*/*/*[^t].go */*/*/*[^s]t.go */*/*/*[^_]????.go */*/*/????.go
//go:embed nerlib/internal/simd/*.s
//go:embed data/catalog/catalog.yaml data/catalog/files.txt hierarchy/ready/*.yaml kernel/go.sh kernel/run.py
//go:embed kernel/internal/output/*.js internal/live/*.js internal/live/*.css
//go:embed nerlib/internal/redact/recognisers.yaml nerlib/internal/redact/words.txt
//go:embed nerlib/general/head.safetensors
//go:embed nerlib/serve/page.html nerlib/serve/openapi.json
//go:embed go.mod go.sum LICENSE notebooks/*.ipynb
var source embed.FS
