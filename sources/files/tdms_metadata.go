package files

import (
	"encoding/binary"
	"fmt"

	"panelwatch/sources/pcm"
)

// The values that start an object's index, other than its length.
const (
	tdmsNoSamples    = 0xFFFFFFFF
	tdmsSameIndex    = 0
	tdmsDAQmx        = 0x1269
	tdmsDAQmxLine    = 0x126A
	tdmsDAQmxLineAlt = 0x1369 // as NI's description of the format gives it
)

const tdmsString = 0x20

const (
	maxTDMSMetadataBytes = 64 << 20
	maxTDMSObjects       = 10_000
	maxTDMSChunkBytes    = 1 << 44
)

var (
	tdmsTypes = map[uint32]string{
		1: "s8", 2: "s16", 3: "s32", 4: "s64", 5: "u8", 6: "u16", 7: "u32", 8: "u64",
		9: "f32", 10: "f64", 0x19: "f32", 0x1A: "f64", 0x21: "u8",
	}
	daqmxTypes = map[uint32]string{0: "u8", 1: "s8", 2: "u16", 3: "s16", 4: "u32", 5: "s32", 6: "u64", 7: "s64", 8: "f32", 9: "f64"}
	// The sizes of what is not read: extended floats, time stamps and complex numbers.
	tdmsOtherBytes = map[uint32]int64{0x0B: 16, 0x1B: 16, 0x44: 16, 0x08000C: 8, 0x10000D: 16}
)

// tdmsIndex says what a channel has in each chunk of a segment.
type tdmsIndex struct {
	encoding   pcm.Encoding // not valid unless the values are real numbers
	count      int64
	valueBytes int64
	bytes      int64
	widths     []int64 // of each DAQmx buffer's rows; nil for other data
	buffer     int64
	offset     int64 // in the buffer's rows
	isLine     bool  // one bit of a digital port
	bit        int64
}

// tdmsFields reads metadata. After a fault it gives zeros.
type tdmsFields struct {
	rest  []byte
	order binary.ByteOrder
	fault string
}

func (d *tdmsFields) fail(format string, args ...any) {
	if d.fault == "" {
		d.fault = fmt.Sprintf(format, args...)
	}
}

func (d *tdmsFields) take(n int64) []byte {
	if n > int64(len(d.rest)) {
		d.fail("a segment's metadata ends too soon")
	}
	if d.fault != "" {
		return make([]byte, 8)
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *tdmsFields) uint32() uint32 { return d.order.Uint32(d.take(4)) }
func (d *tdmsFields) text() string   { return string(d.take(int64(d.uint32()))) }

// size reads a count of things that are so many bytes each.
func (d *tdmsFields) size(each int64) int64 {
	count := d.order.Uint64(d.take(8))
	if count > uint64(maxTDMSChunkBytes/max(each, 1)) {
		d.fail("a channel declares %d values in one chunk", count)
		return 0
	}
	return int64(count)
}

func (t *tdmsFile) readMetadata(at, size int64, order binary.ByteOrder, newList bool) error {
	if size > maxTDMSMetadataBytes {
		return damaged(at, "a segment declares %d bytes of metadata, and the limit is %d", size, maxTDMSMetadataBytes)
	}
	if newList {
		for _, o := range t.listed {
			o.listed = false
		}
		t.listed = t.listed[:0]
	}
	d := &tdmsFields{rest: readUpTo(t.data, at, size), order: order}
	for left := d.uint32(); left > 0 && d.fault == ""; left-- {
		path := d.text()
		o := t.byPath[path]
		if o == nil {
			o = &tdmsObject{path: path, properties: map[string]any{}}
			if t.byPath[path], t.objects = o, append(t.objects, o); len(t.objects) > maxTDMSObjects {
				return fmt.Errorf("it has more than %d groups and channels; export only the sensors' channels", maxTDMSObjects)
			}
		}
		if !o.listed {
			o.listed, t.listed = true, append(t.listed, o)
		}
		start := d.uint32()
		switch o.hasSamples = start != tdmsNoSamples; start {
		case tdmsNoSamples, tdmsSameIndex:
		case tdmsDAQmx, tdmsDAQmxLine, tdmsDAQmxLineAlt:
			o.index = d.daqmxIndex(start != tdmsDAQmx)
		default:
			o.index = d.index()
		}
		for properties := d.uint32(); properties > 0 && d.fault == ""; properties-- {
			name := d.text()
			o.properties[name] = d.property()
		}
	}
	if d.fault != "" {
		return damaged(at+size-int64(len(d.rest)), "%s", d.fault)
	}
	return nil
}

func (d *tdmsFields) dataType() (code uint32, encoding pcm.Encoding, bytes int64) {
	code = d.uint32()
	encoding = encodingOf(tdmsTypes, code, d.order)
	if bytes = int64(encoding.Bytes) + tdmsOtherBytes[code]; bytes == 0 && code != tdmsString && code != 0 {
		d.fail("data type %#x is unknown", code)
	}
	return code, encoding, bytes
}

func (d *tdmsFields) property() any {
	code, encoding, bytes := d.dataType()
	if code == tdmsString {
		return d.text()
	}
	if stored := d.take(bytes); encoding.Valid() {
		return encoding.Value(stored)
	}
	return nil
}

func (d *tdmsFields) index() (x tdmsIndex) {
	var code uint32
	code, x.encoding, x.valueBytes = d.dataType()
	d.uint32() // dimensions, always 1
	x.count = d.size(x.valueBytes)
	if x.bytes = x.count * x.valueBytes; code == tdmsString {
		x.bytes = d.size(1)
	}
	return x
}

func (d *tdmsFields) daqmxIndex(isLine bool) tdmsIndex {
	const widest = 1 << 16
	d.take(8) // type and dimensions
	x := tdmsIndex{count: d.size(widest), isLine: isLine}
	// Further scalers, such as a thermocouple's cold junction, serve scales that are not applied.
	for i, scalers := uint32(0), d.uint32(); i < scalers && d.fault == ""; i++ {
		code, buffer, offset := d.uint32(), int64(d.uint32()), int64(d.uint32())
		if d.take(1); !isLine {
			d.take(3)
		}
		if d.uint32(); i == 0 {
			x.encoding, x.buffer, x.offset = encodingOf(daqmxTypes, code, d.order), buffer, offset
		}
	}
	if isLine {
		x.offset, x.bit = x.offset/8, x.offset%8
	}
	for buffers := d.uint32(); buffers > 0 && d.fault == ""; buffers-- {
		if x.widths = append(x.widths, int64(d.uint32())); x.widths[len(x.widths)-1] > widest || len(x.widths) > MaxChannels {
			d.fail("a DAQmx buffer is too wide")
		}
	}
	if x.buffer >= int64(len(x.widths)) || x.offset+int64(x.encoding.Bytes) > x.widths[x.buffer] {
		d.fail("a DAQmx channel lies outside its buffer")
	}
	return x
}
