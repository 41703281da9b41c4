package files

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"panelwatch/sources/pcm"
)

// The types of element and the classes of array in a level 5 MAT-file.
const (
	matMatrix     = 14
	matCompressed = 15

	matCell   = 1
	matStruct = 2
	matChar   = 4

	matComplexFlag = 0x800
	matLogicalFlag = 0x200
)

const maxMATDepth = 8

// matTypes and matClasses name encodings as pcm.Parse reads them.
var (
	matTypes   = map[uint32]string{1: "s8", 2: "u8", 3: "s16", 4: "u16", 5: "s32", 6: "u32", 7: "f32", 9: "f64", 12: "s64", 13: "u64", 16: "u8", 17: "u16", 18: "u32"}
	matClasses = map[uint32]string{6: "f64", 7: "f32", 8: "s8", 9: "u8", 10: "s16", 11: "u16", 12: "s32", 13: "u32", 14: "s64", 15: "u64"}
	mat4Types  = map[uint32]string{0: "f64", 1: "f32", 2: "s32", 3: "s16", 4: "u16", 5: "u8"}
)

// encodingOf returns the encoding that a format's table gives a code; it is not valid if there is none.
func encodingOf(names map[uint32]string, code uint32, order binary.ByteOrder) pcm.Encoding {
	if names[code] == "" {
		return pcm.Encoding{}
	}
	encoding, _ := pcm.Parse(names[code])
	encoding.BigEndian = order == binary.BigEndian
	return encoding
}

// openMAT reads MAT-files of level 4 and 5, which is what MATLAB saves with -v4, -v6 and -v7.
func openMAT(f *File) error {
	w, head := &workspace{File: f}, readUpTo(f.data, 0, 128)
	var err error
	switch {
	case bytes.Contains(head[:min(4, len(head))], []byte{0}):
		err = w.readMAT4()
	case bytes.HasPrefix(head, []byte("\x89HDF")), len(head) == 128 && (string(head[124:]) == "\x00\x02IM" || string(head[124:]) == "\x02\x00MI"):
		return errors.New("it is a MATLAB v7.3 (HDF5) file, which cannot be read; save it again with save(..., '-v7')")
	case len(head) < 128 || string(head[126:]) != "IM" && string(head[126:]) != "MI":
		return damaged(0, "it has no MAT-file header, as when it was saved as text and not with -v7")
	default:
		err = w.readMAT5(byteOrder(head[126] == 'M'))
	}
	if err != nil {
		return err
	}
	return w.finish()
}

func (w *workspace) readMAT4() error {
	for at := int64(0); at < w.data.Size(); {
		if err := w.count(); err != nil {
			return err
		}
		head := readUpTo(w.data, at, 20)
		if len(head) < 20 {
			w.noteCutOff()
			break
		}
		// The type's decimal digits are the byte order, zero, the precision and the kind.
		order := byteOrder(binary.LittleEndian.Uint32(head) > 9999)
		kind, rows, columns := order.Uint32(head), int64(order.Uint32(head[4:])), int64(order.Uint32(head[8:]))
		imaginary, nameBytes := int64(order.Uint32(head[12:])), int64(order.Uint32(head[16:]))
		encoding := encodingOf(mat4Types, kind%1000/10, order)
		if kind >= 2000 || !encoding.Valid() || imaginary > 1 || nameBytes > 4096 || columns > 0 && rows > MaxSamples/columns {
			return damaged(at, "a variable should start here")
		}
		name, _, _ := strings.Cut(string(readUpTo(w.data, at+20, nameBytes)), "\x00")
		at += 20 + nameBytes
		if imaginary == 1 {
			w.passOver(name, "is complex")
		} else if kind%10 == 0 {
			if err := w.add(array{name, []int64{rows, columns}, true, w.data, at, encoding, nil, int64(encoding.Bytes), encoding}); err != nil {
				return err
			}
		}
		at += rows * columns * (1 + imaginary) * int64(encoding.Bytes)
	}
	return nil
}

// matElement is a tagged part of a level 5 file.
type matElement struct {
	kind           uint32
	at, size, next int64
}

// matReader reads the elements of the file itself, or of one compressed variable.
type matReader struct {
	*workspace
	part     *io.SectionReader
	order    binary.ByteOrder
	variable int64 // where in the file the present variable starts
}

func (w *workspace) readMAT5(order binary.ByteOrder) error {
	file := matReader{workspace: w, part: w.data, order: order}
	for at := int64(128); at < w.data.Size(); {
		file.variable = at
		reader := file
		e, err := file.element(at)
		if at = e.next; err == nil && e.kind == matCompressed {
			at = e.at + e.size // it is not padded
			if reader.part, err = file.decompress(e); err == nil {
				e, err = reader.element(0)
			}
		}
		if err == nil {
			err = reader.matrix(e, "", 0)
		}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			w.noteCutOff()
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (m matReader) decompress(e matElement) (*io.SectionReader, error) {
	part, err := zlib.NewReader(bufio.NewReaderSize(io.NewSectionReader(m.part, e.at, e.size), 64<<10))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	} else if err != nil {
		return nil, damaged(e.at, "%v", err)
	}
	return m.inflate(io.LimitReader(part, 1<<32+8), e.at)
}

func (m matReader) element(at int64) (matElement, error) {
	tag := readUpTo(m.part, at, 8)
	if len(tag) < 8 {
		return matElement{}, io.ErrUnexpectedEOF
	}
	kind, size := m.order.Uint32(tag), int64(m.order.Uint32(tag[4:]))
	if kind>>16 != 0 { // a small element, packed into its tag
		return matElement{kind & 0xFFFF, at + 4, min(int64(kind>>16), 4), at + 8}, nil
	}
	return matElement{kind, at + 8, size, at + 8 + (size+7)&^7}, nil
}

// short reads the element at an offset, which is a name or the like, and moves the offset past it.
func (m matReader) short(at *int64) ([]byte, error) {
	e, err := m.element(*at)
	if err != nil {
		return nil, err
	}
	if e.size > 1<<20 {
		return nil, damaged(m.variable, "a variable's description is %d bytes long", e.size)
	}
	*at = e.next
	if content := readUpTo(m.part, e.at, e.size); int64(len(content)) == e.size {
		return content, nil
	}
	return nil, io.ErrUnexpectedEOF
}

// matrix reads a variable, or a field or cell that has been given its name.
func (m matReader) matrix(e matElement, name string, depth int) error {
	if e.kind != matMatrix {
		return damaged(m.variable, "a variable should start here")
	}
	if err := m.count(); err != nil || e.size == 0 || depth > maxMATDepth {
		return err
	}
	at := e.at
	flagBytes, err := m.short(&at)
	if err != nil {
		return err
	}
	if len(flagBytes) < 4 {
		return damaged(m.variable, "a variable has no class")
	}
	flags := m.order.Uint32(flagBytes)
	class := flags & 0xFF
	if class != matCell && class != matStruct && class != matChar && matClasses[class] == "" {
		m.passOver(name, "is a table, object or sparse matrix")
		return nil
	}
	sizes, sizesErr := m.short(&at)
	ownName, nameErr := m.short(&at)
	if sizesErr != nil || nameErr != nil {
		return errors.Join(sizesErr, nameErr)
	}
	if name += string(ownName); name == "" {
		return nil // MATLAB's own store of objects
	}
	var shape []int64
	for ; len(sizes) >= 4; sizes = sizes[4:] {
		shape = append(shape, int64(int32(m.order.Uint32(sizes))))
	}
	switch {
	case class == matCell || class == matStruct:
		return m.members(at, e.at+e.size, name, class == matStruct, len(shape) == 2 && shape[0]*shape[1] == 1, depth)
	case flags&matComplexFlag != 0:
		m.passOver(name, "is complex")
	case flags&matLogicalFlag != 0:
		m.passOver(name, "is logical")
	default:
		return m.values(at, name, shape, class)
	}
	return nil
}

func (m matReader) values(at int64, name string, shape []int64, class uint32) error {
	e, err := m.element(at)
	if err != nil || e.size == 0 {
		return err
	}
	encoding := encodingOf(matTypes, e.kind, m.order)
	if class == matChar {
		m.addText(name, strings.ReplaceAll(string(readUpTo(m.part, e.at, min(e.size, 64))), "\x00", ""))
		return nil
	}
	bytes := float64(encoding.Bytes)
	for _, size := range shape {
		bytes *= float64(size)
	}
	if bytes != float64(e.size) {
		return damaged(m.variable, "variable %q of size %v holds %d bytes", name, shape, e.size)
	}
	return m.add(array{name, shape, true, m.part, e.at, encoding, nil, int64(encoding.Bytes), encodingOf(matClasses, class, m.order)})
}

// members reads the cells of a cell array, or the fields of each structure.
func (m matReader) members(at, end int64, name string, isStruct, single bool, depth int) error {
	fields := []string{""}
	if isStruct {
		width, widthErr := m.short(&at)
		names, namesErr := m.short(&at)
		if widthErr != nil || namesErr != nil || len(width) < 4 || len(names) == 0 {
			return errors.Join(widthErr, namesErr)
		}
		fields = nil
		for n := max(1, int(m.order.Uint32(width)&0xFFFF)); len(names) > 0; names = names[min(n, len(names)):] {
			field, _, _ := strings.Cut(string(names[:min(n, len(names))]), "\x00")
			fields = append(fields, "."+field)
		}
	}
	for i := 0; at < end; i++ {
		e, err := m.element(at)
		if err != nil {
			return err
		}
		member := fmt.Sprintf("%.200s", name)
		if !single {
			member += fmt.Sprintf("(%d)", i/len(fields)+1)
		}
		if err := m.matrix(e, member+fields[i%len(fields)], depth+1); err != nil {
			return err
		}
		at = e.next
	}
	return nil
}
