package outfile

import (
	"encoding/binary"
	"hash/crc32"
	"io/fs"
	"os"
	"time"

	"github.com/tagloom/tagloom/internal/message"
)

// A file that was written here is known by its time of modification: below the tenth of a second, that is a
// hash of the rest of the time, of the file's size, and of whether it is redacted. Any edit gives the file
// another time. So no list of written files has to be kept. A disk with coarser times loses the stamp,
// and its files all count as someone's own.
const stampPeriod, stampUnit = 100 * time.Millisecond, 100 * time.Nanosecond // the unit is that of Windows

func stamped(info fs.FileInfo, redacted bool) time.Time {
	whole := info.ModTime().Truncate(stampPeriod)
	key := binary.AppendVarint(binary.AppendVarint(nil, whole.UnixNano()), info.Size())
	if redacted {
		key = append(key, 1)
	}
	return whole.Add(stampUnit * time.Duration(1+crc32.ChecksumIEEE(key)%uint32(stampPeriod/stampUnit-1)))
}

func stamp(path string, redacted bool) {
	if info, err := os.Stat(path); err == nil {
		_ = os.Chtimes(path, time.Time{}, stamped(info, redacted)) // without it, the file only counts as someone's own
	}
}

// IsSomeones reports whether a path has content that was not written here, or has been edited since.
func IsSomeones(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && !isDescriptor(path) && info.Size() > 0 &&
		!info.ModTime().Equal(stamped(info, false)) && !IsRedacted(info)
}

// IsRedacted reports whether a file is the unedited output of a redaction.
func IsRedacted(info fs.FileInfo) bool { return info.ModTime().Equal(stamped(info, true)) }

// CheckReplace returns an error if writing to a path would overwrite a file that tagloom did not write, or that has been edited since.
func CheckReplace(path string) error {
	if IsSomeones(path) {
		return message.Errorf("%s is there already, and is not as tagloom wrote it", path).
			Advise("choose another %s, or overwrite it with %s", message.Out, message.Replace)
	}
	return nil
}
