package format

import "fmt"

func createFolder(path, format string) (*Writer, error) {
	return nil, fmt.Errorf("cannot write %s as %s yet", path, format)
}
