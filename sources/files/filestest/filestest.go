// Package filestest saves samples in each format that package files reads, for tests and benchmarks.
package filestest

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"panelwatch/internal/expect"
	"panelwatch/sources/files"
	"panelwatch/sources/pcm"
)

// Take is a recording as a 16-bit converter gave it.
type Take struct {
	Counts         []int16 // interleaved
	Channels       int
	RateHz         float64
	FullScaleVolts float64
}

// Frames returns how many samples each channel has.
func (t Take) Frames() int { return len(t.Counts) / t.Channels }

// VoltsPerCount returns the converter's step.
func (t Take) VoltsPerCount() float64 { return t.FullScaleVolts / 32768 }

// Volts returns the samples, interleaved.
func (t Take) Volts() []float32 {
	volts := make([]float32, len(t.Counts))
	for i, count := range t.Counts {
		volts[i] = float32(float64(count) * t.VoltsPerCount())
	}
	return volts
}

func column[T any](interleaved []T, channel, channels int) (values []T) {
	for i := channel; i < len(interleaved); i += channels {
		values = append(values, interleaved[i])
	}
	return values
}

// Format is one way to save a take.
type Format struct {
	File   string // a name with the right ending
	Encode func(testing.TB, Take) []byte
}

// Formats lists them. All but the .npy state the rate.
var Formats = []Format{
	{"s16.wav", wav(pcm.S16LE)},
	{"s24.wav", wav(pcm.Encoding{Kind: pcm.Signed, Bytes: 3})},
	{"float.wav", wav(pcm.F32LE)},
	{"comma.csv", text("Time (s)%s\n", ",CH%d (V)", ",", 1, 1)},
	{"semicolon.csv", text("Zeit [ms]%s\r\n\r\n", ";Kanal %d [mV]", ";", 1e3, 1e3)},
	{"labview.lvm", lvm},
	{"plain.tdms", plainTDMS},
	{"daqmx.tdms", daqmxTDMS},
	{"v4.mat", mat4},
	{"v7.mat", mat7},
	{"counts.npy", func(_ testing.TB, t Take) []byte { return NPY("<i2", t.Counts, t.Frames(), t.Channels) }},
	{"arrays.npz", npz},
	{"plain.tradb", func(tb testing.TB, t Take) []byte { return TRADB(tb, t.RateHz, t.VoltsPerCount(), false, pages(t)...) }},
	{"flac.tradb", func(tb testing.TB, t Take) []byte { return TRADB(tb, t.RateHz, t.VoltsPerCount(), true, pages(t)...) }},
}

// Write saves content in a new temporary folder, and returns its path.
func Write[T string | []byte](tb testing.TB, name string, content T) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	expect.NoError(tb, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// Pack lays fields end to end. An int takes 32 bits, and a string only its bytes.
func Pack(order binary.ByteOrder, fields ...any) (packed []byte) {
	for _, field := range fields {
		switch value := field.(type) {
		case int:
			field = uint32(value)
		case string:
			field = []byte(value)
		}
		var err error
		if packed, err = binary.Append(packed, order, field); err != nil {
			panic(err)
		}
	}
	return packed
}

func little(fields ...any) []byte { return Pack(binary.LittleEndian, fields...) }

func wav(encoding pcm.Encoding) func(testing.TB, Take) []byte {
	return func(tb testing.TB, t Take) []byte {
		var out bytes.Buffer
		w := files.NewWAVWriter(&out, t.Channels, t.RateHz, encoding, t.FullScaleVolts)
		expect.NoError(tb, w.Write(t.Volts()))
		expect.NoError(tb, w.Close())
		return out.Bytes()
	}
}

func each(t Take, format string) (joined string) {
	for c := range t.Channels {
		joined += strings.ReplaceAll(format, "%d", strconv.Itoa(c+1))
	}
	return joined
}

func text(header, heading, separator string, perSecond, perVolt float64) func(testing.TB, Take) []byte {
	return func(_ testing.TB, t Take) []byte {
		var rows []byte
		for i, volts := range t.Volts() {
			if i%t.Channels == 0 {
				rows = strconv.AppendFloat(rows, float64(i/t.Channels)/t.RateHz*perSecond, 'f', 8, 64)
			}
			rows = strconv.AppendFloat(append(rows, separator...), float64(volts)*perVolt, 'e', 8, 64)
			if i%t.Channels == t.Channels-1 {
				rows = append(rows, '\n')
			}
		}
		if separator == ";" {
			rows = bytes.ReplaceAll(rows, []byte("."), []byte(","))
		}
		return append(fmt.Appendf(nil, header, each(t, heading)), rows...)
	}
}

func lvm(tb testing.TB, t Take) []byte {
	header := fmt.Sprintf("LabVIEW Measurement\t\nSeparator\tTab\nX_Columns\tOne\n***End_of_Header***\n\nChannels\t%d\nY_Unit_Label%s\nDelta_X%s\n***End_of_Header***\n",
		t.Channels, each(t, "\tVolts"), each(t, fmt.Sprintf("\t%E", 1/t.RateHz)))
	return text(header+"X_Value%s\tComment\n", "\tai%d", "\t", 1, 1)(tb, t)
}

func mat4(_ testing.TB, t Take) []byte {
	out, volts := little(0, 1, 1, 0, 10, "Tinterval\x00", 1/t.RateHz), t.Volts()
	for c := range t.Channels {
		out = append(out, little(10, t.Frames(), 1, 0, 2, []byte{'A' + byte(c), 0}, column(volts, c, t.Channels))...)
	}
	return out
}

func mat7(tb testing.TB, t Take) []byte {
	element := func(kind int, content []byte) []byte {
		return little(kind, len(content), content, make([]byte, -len(content)&7))
	}
	variable := func(name string, class, kind, rows, columns int, values any) []byte {
		var packed bytes.Buffer
		w, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed)
		_, err := w.Write(element(14, little(element(6, little(class, 0)), element(5, little(rows, columns)), element(1, []byte(name)), element(kind, little(values)))))
		expect.NoError(tb, err)
		expect.NoError(tb, w.Close())
		return little(15, packed.Len(), packed.Bytes())
	}
	return little(fmt.Sprintf("%-124s\x00\x01IM", "MATLAB 5.0 MAT-file"), variable("fs", 6, 9, 1, 1, t.RateHz), variable("data", 7, 7, t.Channels, t.Frames(), t.Volts()))
}

// NPY returns a NumPy file of values in row-major order.
func NPY(descr string, values any, shape ...int) []byte {
	var sizes []byte
	for _, size := range shape {
		sizes = fmt.Append(sizes, size, ", ")
	}
	header := fmt.Sprintf("%-117s\n", fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, sizes))
	return little("\x93NUMPY\x01\x00", uint16(len(header)), header, values)
}

func npz(tb testing.TB, t Take) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	add := func(name string, method uint16, content []byte) {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		expect.NoError(tb, err)
		_, err = io.Copy(w, bytes.NewReader(content))
		expect.NoError(tb, err)
	}
	add("sample_rate.npy", zip.Deflate, NPY("<f8", t.RateHz))
	add("volts.npy", zip.Store, NPY("<f4", t.Volts(), t.Frames(), t.Channels))
	expect.NoError(tb, archive.Close())
	return out.Bytes()
}
