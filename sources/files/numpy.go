package files

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"panelwatch/sources/pcm"
)

const npyMagic = "\x93NUMPY"

// The parts of a .npy header, which is a Python dictionary.
var (
	npyType   = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|\[(.*)\])`)
	npyOrder  = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape  = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
	npyField  = regexp.MustCompile(`\('([^']*)',\s*'([^']*)'\)`)
	npyNumber = regexp.MustCompile(`^([<>|=])([a-zA-Z])(\d{1,6})`)
	digits    = regexp.MustCompile(`\d+`)
)

func openNPY(f *File) error {
	w := &workspace{File: f}
	if err := w.readNPY("", f.data); err != nil {
		return err
	}
	return w.finish()
}

func openNPZ(f *File) error {
	archive, err := zip.NewReader(f.data, f.data.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return damaged(f.data.Size(), "the list of contents that should end it is missing")
	}
	w, unpacked := &workspace{File: f}, uint64(0)
	for _, member := range archive.File {
		if unpacked += min(member.UncompressedSize64, MaxUnpackedBytes+1); unpacked > MaxUnpackedBytes {
			return errTooLarge
		}
	}
	for _, member := range archive.File {
		name, isArray := strings.CutSuffix(member.Name, ".npy")
		if !isArray {
			continue
		}
		data, err := f.unzip(member)
		if err == nil {
			err = w.readNPY(name, data)
		}
		if err != nil {
			return fmt.Errorf("array %q: %w", name, err)
		}
	}
	if w.seen == 0 {
		return errors.New("it is a zip archive with no NumPy arrays; unpack it, or save a spreadsheet as CSV")
	}
	return w.finish()
}

func (f *File) unzip(member *zip.File) (*io.SectionReader, error) {
	at, _ := member.DataOffset() // Open meets the same error
	part, err := member.Open()
	if err != nil {
		return nil, damaged(at, "%v", err)
	}
	defer part.Close()
	if member.Method != zip.Store {
		return f.inflate(part, at)
	}
	if _, err := io.Copy(io.Discard, part); err != nil { // checks the CRC
		return nil, damaged(at, "%v", err)
	}
	return io.NewSectionReader(f.data, at, int64(member.UncompressedSize64)), nil
}

func (w *workspace) readNPY(name string, data *io.SectionReader) error {
	if err := w.count(); err != nil {
		return err
	}
	head := readUpTo(data, 0, 12)
	if len(head) < 12 || string(head[:6]) != npyMagic {
		return damaged(0, "it has no NumPy header")
	}
	at, size := int64(10), int64(binary.LittleEndian.Uint16(head[8:]))
	if head[6] > 1 {
		at, size = 12, int64(binary.LittleEndian.Uint32(head[8:]))
	}
	header := string(readUpTo(data, at, min(size, 1<<16)))
	kind, order, shape := npyType.FindStringSubmatch(header), npyOrder.FindStringSubmatch(header), npyShape.FindStringSubmatch(header)
	if kind == nil || order == nil || shape == nil {
		return damaged(at, "its header lacks the type, order or shape")
	}

	// A plain array is a record of one nameless field.
	fields := [][]string{{"", name, kind[1]}}
	if kind[2] != "" {
		if fields = npyField.FindAllStringSubmatch(kind[2], -1); strings.Trim(npyField.ReplaceAllString(kind[2], ""), ", ") != "" {
			w.passOver(name, "has nested fields")
			return nil
		}
	}
	var arrays []array
	var itemBytes int64
	for _, field := range fields {
		encoding, bytes := npyEncoding(field[2])
		a := array{name: field[1], columnMajor: order[1] == "True", data: data, at: at + size + itemBytes, encoding: encoding, class: encoding}
		if encoding.Kind == pcm.Float && bytes == 2 {
			a.encoding.Kind, a.scale = pcm.Unsigned, fromFloat16
		}
		switch {
		case a.encoding.Valid():
			arrays = append(arrays, a)
		case strings.Contains(field[2], "U") && bytes <= 256 && shape[1] == "":
			w.addText(field[1], strings.ReplaceAll(string(readUpTo(data, at+size+itemBytes, bytes)), "\x00", ""))
		case field[1] != "" || len(fields) == 1:
			w.passOver(field[1], fmt.Sprintf("is of type %q", field[2]))
		}
		if itemBytes += bytes; bytes == 0 || itemBytes > 1<<20 {
			return nil // Python objects, whose size is not known
		}
	}
	for _, a := range arrays {
		a.itemBytes = itemBytes
		for _, text := range digits.FindAllString(shape[1], -1) {
			size, _ := strconv.ParseInt(text, 10, 64) // too large a size comes out as the largest
			a.shape = append(a.shape, size)
		}
		if err := w.add(a); err != nil {
			return err
		}
	}
	return nil
}

// fromFloat16 turns the bits of half-precision numbers into their values.
func fromFloat16(values []float64) {
	for i, v := range values {
		bits := uint32(v)
		// As a float32 with the same bits, it lacks only the difference in the exponents' bias.
		single := bits>>15<<31 | bits&0x7FFF<<13
		if bits&0x7C00 == 0x7C00 { // infinite or NaN
			single |= 0xFF << 23
		}
		values[i] = float64(math.Float32frombits(single)) * 0x1p112
	}
}

// npyEncoding reads a type such as <f8. The encoding is not valid unless it is a real number's.
func npyEncoding(descr string) (pcm.Encoding, int64) {
	match := npyNumber.FindStringSubmatch(descr)
	if match == nil {
		return pcm.Encoding{}, 0
	}
	bytes, _ := strconv.Atoi(match[3])
	if match[2] == "U" {
		bytes *= 4
	}
	kind := map[string]pcm.Kind{"f": pcm.Float, "i": pcm.Signed, "u": pcm.Unsigned}[match[2]]
	return pcm.Encoding{Kind: kind, Bytes: bytes, BigEndian: match[1] == ">"}, int64(bytes)
}
