package files

import (
	"bytes"
	"errors"

	"panelwatch/sources/pcm"
)

// maxStreamHeaderBytes is far more than the tags that any recorder puts before its samples.
const maxStreamHeaderBytes = 1 << 20

// WAVHeader is what precedes the samples of a WAV file that is piped in.
type WAVHeader struct {
	Incomplete bool // more bytes are needed to tell
	Bytes      int  // 0 if the stream has no WAV header
	Channels   int
	RateHz     float64
	Encoding   pcm.Encoding
}

// ReadWAVHeader reads the start of a stream, which may or may not be a WAV file.
func ReadWAVHeader(head []byte) (h WAVHeader, err error) {
	if len(head) < 12 {
		return WAVHeader{Incomplete: true}, nil
	}
	if string(head[8:12]) != "WAVE" || !isChunkID(head[:4]) {
		return h, nil
	}
	order := byteOrder(bytes.HasPrefix(head, []byte("RIFX")))
	for at := int64(12); at+8 <= int64(len(head)); {
		size, body := int64(order.Uint32(head[at+4:])), head[at+8:]
		switch id := string(head[at : at+4]); {
		case id == "data" && h.Channels > 0:
			h.Bytes = int(at + 8)
			return h, nil
		case at+size > maxStreamHeaderBytes || id == "data":
			return WAVHeader{}, errors.New("its WAV header is damaged; save it as a file and name that")
		case id == "fmt " && size <= int64(len(body)):
			var f File
			if h.Encoding, err = readWAVFormat(&f, at, body[:size], order); err != nil {
				return WAVHeader{}, err
			}
			h.Channels, h.RateHz = len(f.Channels), f.RateHz
		}
		at += 8 + size + size%2
	}
	return WAVHeader{Incomplete: true}, nil
}
