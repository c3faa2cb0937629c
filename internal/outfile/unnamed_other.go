//go:build !linux

package outfile

import (
	"errors"
	"os"
)

// Go cannot wait on a FIFO that does not block on every system.
const withoutBlocking = 0

func createUnnamed(string) *os.File { return nil }

func nameUnnamed(*os.File, string) error { return errors.ErrUnsupported }
