package files

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"panelwatch/sources/pcm"
)

// WAVWriter writes a WAV file of any length, as RF64 once it passes 4 GiB.
type WAVWriter struct {
	w         io.Writer
	channels  int
	rateHz    float64
	encoding  pcm.Encoding
	fullScale float32
	written   int64  // bytes of samples; negative until the header is out
	tags      []byte // chunks that precede the samples
	scaled    []float32
	buffer    []byte
}

// NewWAVWriter starts a file whose samples are fractions of fullScaleVolts.
// The encoding is little-endian, such as pcm.S16LE or pcm.F32LE.
func NewWAVWriter(w io.Writer, channels int, rateHz float64, encoding pcm.Encoding, fullScaleVolts float64) *WAVWriter {
	return &WAVWriter{w: w, channels: channels, rateHz: rateHz, encoding: encoding, fullScale: float32(fullScaleVolts), written: -1}
}

// Name names the channels. Call it before Write.
func (w *WAVWriter) Name(names []string) { w.tags = ixmlChunk(names) }

// Write appends interleaved frames.
func (w *WAVWriter) Write(volts []float32) error {
	w.buffer = w.buffer[:0]
	if w.written < 0 {
		w.buffer, w.written = w.header(-1), 0
	}
	w.scaled = w.scaled[:0]
	for _, v := range volts {
		w.scaled = append(w.scaled, v/w.fullScale)
	}
	w.buffer = w.encoding.Append(w.buffer, w.scaled, 1)
	w.written += int64(len(volts) * w.encoding.Bytes)
	_, err := w.w.Write(w.buffer)
	return err
}

// Close puts the length in the header, unless the file is a pipe: there it
// stays marked as unknown. It does not close the underlying writer.
func (w *WAVWriter) Close() error {
	if err := w.Write(nil); err != nil {
		return err
	}
	file, ok := w.w.(io.WriteSeeker)
	if ok {
		_, err := file.Seek(0, io.SeekStart)
		ok = err == nil
	}
	if !ok {
		return nil
	}
	_, err := file.Write(w.header(w.written))
	return err
}

// EncodeWAV returns a whole float WAV file, whose samples are fractions of fullScaleVolts. Names may be nil.
func EncodeWAV(volts []float32, channels int, names []string, rateHz, fullScaleVolts float64) []byte {
	w := NewWAVWriter(io.Discard, channels, rateHz, pcm.F32LE, fullScaleVolts)
	w.Name(names)
	w.written = 0
	_ = w.Write(volts) // io.Discard cannot fail
	return append(w.header(w.written), w.buffer...)
}

// header returns all that precedes size bytes of samples; size is negative if not known.
func (w *WAVWriter) header(size int64) []byte {
	headerBytes := int64(80 + len(w.tags))
	riff, spare, riffSize, dataSize := "RIFF", "JUNK", uint32(size+headerBytes-8), uint32(size)
	if size < 0 || size > math.MaxUint32-headerBytes {
		riffSize, dataSize = wavUnknownSize, wavUnknownSize
	}
	frameBytes, rate, tag := w.channels*w.encoding.Bytes, uint32(math.Round(w.rateHz)), uint16(wavPCM)
	var long [3]uint64
	if size > math.MaxUint32-headerBytes {
		riff, spare, long = "RF64", "ds64", [3]uint64{uint64(size + headerBytes - 8), uint64(size), uint64(size) / uint64(frameBytes)}
	}
	if w.encoding.Kind == pcm.Float {
		tag = wavFloat
	}
	return pack(binary.LittleEndian, riff, riffSize, "WAVE", spare, uint32(28), long, uint32(0),
		"fmt ", uint32(16), tag, uint16(w.channels), rate, rate*uint32(frameBytes), uint16(frameBytes), uint16(8*w.encoding.Bytes),
		w.tags, "data", dataSize)
}

// pack lays strings and fixed-size values end to end.
func pack(order binary.ByteOrder, fields ...any) (packed []byte) {
	for _, field := range fields {
		if text, ok := field.(string); ok {
			field = []byte(text)
		}
		var err error
		if packed, err = binary.Append(packed, order, field); err != nil {
			panic(fmt.Sprintf("files: cannot pack a %T", field))
		}
	}
	return packed
}
