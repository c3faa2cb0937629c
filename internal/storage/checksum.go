package storage

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
)

// A record is one JSON object. Its last key, "seal", holds the checksum of all the bytes before that key.
const checksumKey = `,"seal":`

func checksumSuffix(before []byte) []byte {
	return fmt.Appendf(nil, "%s%d}\n", checksumKey, crc32.ChecksumIEEE(before))
}

// writeChecksummed writes a struct as a record, with its checksum.
func writeChecksummed[T any](out io.Writer, record T) error {
	text, err := json.Marshal(record)
	if err != nil {
		return err
	}
	text = text[:len(text)-1]
	_, err = out.Write(append(text, checksumSuffix(text)...))
	return err
}

// intact reports whether a record matches its checksum. Records of the first release have none, and pass.
func intact(text []byte) bool {
	var sealed struct{ Seal *uint32 }
	if json.Unmarshal(text, &sealed) != nil {
		return false
	}
	at := bytes.LastIndex(text, []byte(checksumKey))
	return sealed.Seal == nil || at >= 0 && bytes.Equal(text[at:], checksumSuffix(text[:at]))
}
