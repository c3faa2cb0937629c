package workspace

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
)

// A sealed record is one JSON object whose last key is the checksum of all the bytes before that key.
const sealKey = `,"seal":`

func sealOf(before []byte) []byte {
	return fmt.Appendf(nil, "%s%d}\n", sealKey, crc32.ChecksumIEEE(before))
}

// writeSealed writes a struct as a sealed record.
func writeSealed[T any](out io.Writer, record T) error {
	text, err := json.Marshal(record)
	if err != nil {
		return err
	}
	text = text[:len(text)-1]
	_, err = out.Write(append(text, sealOf(text)...))
	return err
}

// intact reports whether a record has its seal's checksum. One from before records were sealed has nothing to check.
func intact(text []byte) bool {
	var sealed struct{ Seal *uint32 }
	if json.Unmarshal(text, &sealed) != nil {
		return false
	}
	at := bytes.LastIndex(text, []byte(sealKey))
	return sealed.Seal == nil || at >= 0 && bytes.Equal(text[at:], sealOf(text[:at]))
}
