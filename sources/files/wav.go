package files

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"panelwatch/sources/pcm"
)

// The format tags of a WAV file's fmt chunk.
const (
	wavPCM        = 1
	wavFloat      = 3
	wavExtensible = 0xFFFE
)

// wavUnknownSize stands in a chunk's size where RF64 gives it elsewhere, or the writer could not seek.
const wavUnknownSize = math.MaxUint32

// openWAV reads RIFF, RIFX and RF64 files. Values are fractions of full scale.
func openWAV(f *File) error {
	head := readUpTo(f.data, 0, 12)
	if len(head) < 12 || string(head[8:]) != "WAVE" {
		return damaged(0, "it has no WAV header")
	}
	order := byteOrder(string(head[:4]) == "RIFX")
	var encoding pcm.Encoding
	var tags []byte
	dataAt, dataSize, longSize := int64(0), int64(0), int64(0)
	for at := int64(12); dataAt == 0 || f.Channels == nil; {
		chunk := readUpTo(f.data, at, 8+40)
		if len(chunk) < 8 || !isChunkID(chunk[:4]) {
			return damaged(at, "its fmt and data chunks should come by here")
		}
		size, body := int64(order.Uint32(chunk[4:])), chunk[8:]
		switch string(chunk[:4]) {
		case "ds64":
			if len(body) >= 16 {
				longSize = int64(order.Uint64(body[8:]) & (1<<62 - 1))
			}
		case "fmt ":
			var err error
			if encoding, err = readWAVFormat(f, at, body[:min(size, int64(len(body)))], order); err != nil {
				return err
			}
		case "iXML":
			tags = readUpTo(f.data, at+8, min(size, 1<<20))
		case "data":
			if size == wavUnknownSize && longSize > 0 {
				size = longSize
			}
			dataAt, dataSize = at+8, size
		}
		at += 8 + size
		// An odd chunk is padded, though some writers forget.
		if size%2 == 1 && !isChunkID(readUpTo(f.data, at, 4)) {
			at++
		}
	}

	nameTracks(f.Channels, tags)
	frames := wavDataSize(f, dataAt, dataSize, order) / int64(len(f.Channels)*encoding.Bytes)
	for i := range f.Channels {
		f.Channels[i].Samples = frames
	}
	f.read = func(emit func(Block) error) error {
		return readFrames(f.data, dataAt, frames, len(f.Channels), encoding.Bytes, emit,
			func(dst []float32, src []byte) { encoding.Decode(dst, src, 1) })
	}
	return nil
}

// wavDataSize returns how many bytes of samples there really are. A recorder
// that stops mid-write leaves the declared size too large, stale or zero.
func wavDataSize(f *File, at, declared int64, order binary.ByteOrder) int64 {
	held := f.data.Size() - at
	if declared == wavUnknownSize {
		return held
	}
	if declared > held {
		f.noteCutOff()
		return held
	}
	for _, end := range []int64{at + declared, at + declared + declared%2} {
		next := readUpTo(f.data, end, 8)
		if len(next) < 8 || slices.Contains([]string{"ID3", "TAG"}, string(next[:3])) ||
			isChunkID(next[:4]) && int64(order.Uint32(next[4:])) <= f.data.Size()-end {
			return declared
		}
	}
	// Zeros that pad the file to a disk block are not samples.
	if tail := held - declared; tail < 4096 && declared > 0 && slices.Max(readUpTo(f.data, at+declared, tail)) == 0 {
		return declared
	}
	f.notef("the header declares %d bytes of samples but %d follow, as when a recording is cut off; all are read", declared, held)
	return held
}

func isChunkID(id []byte) bool {
	return len(id) == 4 && slices.Min(id) >= ' ' && slices.Max(id) <= '~'
}

func readWAVFormat(f *File, at int64, body []byte, order binary.ByteOrder) (pcm.Encoding, error) {
	encoding := pcm.Encoding{Kind: pcm.Signed, BigEndian: order == binary.BigEndian}
	if len(body) < 16 {
		return encoding, damaged(at, "its fmt chunk is too short")
	}
	tag, channels := order.Uint16(body), int(order.Uint16(body[2:]))
	frameBytes, bits := int(order.Uint16(body[12:])), int(order.Uint16(body[14:]))
	if err := checkChannels(channels); err != nil {
		return encoding, err
	}
	encoding.Bytes = frameBytes / channels
	if tag == wavExtensible && len(body) >= 28 {
		if valid := int(order.Uint16(body[18:])); valid > 0 {
			bits = min(bits, valid)
		}
		if tag = uint16(order.Uint32(body[24:])); tag == 0 { // some RIFX writers swap only the tag
			tag = order.Uint16(body[24:])
		}
	}
	channel := Channel{Unit: "full scale", FullScale: 1, Finite: true, Limit: float32(1 - math.Ldexp(1, 1-bits))}
	switch {
	case tag == wavFloat:
		encoding.Kind, channel.Limit, channel.Finite = pcm.Float, 0, false
	case tag != wavPCM:
		return encoding, fmt.Errorf("its samples are compressed (format tag %#x); save it as PCM or float WAV", tag)
	case encoding.Bytes == 1:
		encoding.Kind = pcm.Unsigned
	}
	if !encoding.Valid() || frameBytes%channels != 0 || bits < 2 || bits > 8*encoding.Bytes {
		return encoding, damaged(at, "%d channels of %d bits cannot fill a frame of %d bytes", channels, bits, frameBytes)
	}
	f.RateHz, f.Channels = float64(order.Uint32(body[4:])), slices.Repeat([]Channel{channel}, channels)
	return encoding, nil
}

func byteOrder(bigEndian bool) binary.ByteOrder {
	if bigEndian {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

// readFrames emits samples that are stored interleaved, from an offset on.
func readFrames(data io.ReaderAt, at, frames int64, channels, sampleBytes int, emit func(Block) error, decode func([]float32, []byte)) error {
	step := int(min(frames, int64(blockSamples/channels)))
	values, raw := make([]float32, step*channels), make([]byte, step*channels*sampleBytes)
	for start := int64(0); start < frames; start += int64(step) {
		n := int(min(int64(step), frames-start)) * channels
		if got, err := data.ReadAt(raw[:n*sampleBytes], at); got < n*sampleBytes {
			return damaged(at+int64(got), "%v", err)
		}
		at += int64(n * sampleBytes)
		decode(values[:n], raw)
		if err := emit(Block{start, values[:n]}); err != nil {
			return err
		}
	}
	return nil
}
