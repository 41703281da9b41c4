package files_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"panelwatch/sources/files"
	"panelwatch/sources/files/filestest"
	"panelwatch/sources/pcm"
)

func TestWAVForms(t *testing.T) {
	le := func(fields ...any) []byte { return filestest.Pack(binary.LittleEndian, fields...) }
	format := func(tag, bytes, bits uint16) []byte { return le(tag, uint16(1), 8000, 0, bytes, bits) }
	s16, samples := le("fmt ", 16, format(1, 2, 16)), []int16{16384, -32768}
	for name, content := range map[string][]byte{
		"8 bits":       le("RIFF", 0, "WAVEfmt ", 16, format(1, 1, 8), "data", 2, []byte{192, 0}),
		"12 bits":      le("RIFF", 0, "WAVEfmt ", 16, format(1, 2, 12), "data", 4, samples),
		"32 bits":      le("RIFF", 0, "WAVEfmt ", 16, format(1, 4, 32), "data", 8, []int32{1 << 30, -1 << 31}),
		"extensible":   le("RIFF", 0, "WAVEfmt ", 40, format(0xFFFE, 8, 64), uint16(22), uint16(64), 0, 3, [12]byte{}, "data", 16, 0.5, -1.0),
		"big-endian":   filestest.Pack(binary.BigEndian, "RIFX", 0, "WAVEfmt ", 16, uint16(1), uint16(1), 8000, 0, uint16(2), uint16(16), "data", 4, samples),
		"RF64":         le("RF64", -1, "WAVEds64", 28, uint64(0), uint64(4), uint64(2), 0, s16, "data", -1, samples, "LIST", 4, "INFO"),
		"odd chunk":    le("RIFF", 0, "WAVEbext", 1, "x\x00", s16, "data", 4, samples, "LIST", 4, "INFO"),
		"never closed": le("RIFF", 0, "WAVE", s16, "data", 0, samples, byte(1), [3]byte{}),
		"cut off":      le("RIFF", 0, "WAVE", s16, "data", 400, samples, byte(1)),
	} {
		t.Run(name, func(t *testing.T) {
			c := mustRead(t, filestest.Write(t, "a.wav", content))
			if name == "never closed" {
				c.values = c.values[:min(2, len(c.values))]
			}
			if c.check(t, 8000, 1, 0.5, -1); c.noted("cut off") != (name == "cut off" || name == "never closed") {
				t.Errorf("notes %q", c.Notes)
			}
		})
	}
	wantRefusal(t, filestest.Write(t, "a.wav", le("RIFF", 0, "WAVEfmt ", 16, format(2, 2, 4), "data", 4, samples)), "compressed")
	wantRefusal(t, filestest.Write(t, "a.wav", le("RIFF", 0, "WAVE", s16)), "damaged at byte 36")
}

func TestWAVWriterStatesTheLengthWhenClosed(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "out.wav"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	w := files.NewWAVWriter(file, 2, 48000, pcm.S16LE, 4)
	if w.Write([]float32{1, -2}) != nil || w.Write([]float32{-9, 0}) != nil || w.Close() != nil {
		t.Fatal("cannot write")
	}
	mustRead(t, file.Name()).check(t, 48000, 2, 0.25, -0.5, -1, 0)
	if content, _ := os.ReadFile(file.Name()); binary.LittleEndian.Uint32(content[4:]) != uint32(len(content)-8) {
		t.Errorf("header % x", content[:8])
	}
}
