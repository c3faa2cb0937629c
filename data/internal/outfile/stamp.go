package outfile

import (
	"encoding/binary"
	"hash/crc32"
	"io/fs"
	"os"
	"time"
)

// A file that was written here is known by its time of modification: below the tenth of a second, that is a
// hash of the rest of the time and of the file's size. Any edit gives the file another time. So no list of
// written files has to be kept. A disk with coarser times loses the stamp, and its files all count as someone's own.
const stampPeriod, stampUnit = 100 * time.Millisecond, 100 * time.Nanosecond // the unit is that of Windows

func stamped(info fs.FileInfo) time.Time {
	whole := info.ModTime().Truncate(stampPeriod)
	key := binary.AppendVarint(binary.AppendVarint(nil, whole.UnixNano()), info.Size())
	return whole.Add(stampUnit * time.Duration(1+crc32.ChecksumIEEE(key)%uint32(stampPeriod/stampUnit-1)))
}

func stamp(path string) {
	if info, err := os.Stat(path); err == nil {
		_ = os.Chtimes(path, time.Time{}, stamped(info)) // without it, the file only counts as someone's own
	}
}

// IsSomeones reports whether a path has content that was not written here, or has been edited since.
func IsSomeones(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && !isDescriptor(path) && info.Size() > 0 && !info.ModTime().Equal(stamped(info))
}
