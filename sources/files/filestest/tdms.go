package filestest

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
)

// The flags of a TDMS segment.
const (
	Metadata    = 1 << 1
	NewObjects  = 1 << 2
	Samples     = 1 << 3
	Interleaved = 1 << 5
	BigEndian   = 1 << 6
	DAQmx       = 1 << 7
)

// Object is a TDMS object's entry in a segment.
type Object struct {
	Path       string
	Index      []any // as Pack takes it; nil for no samples
	Properties []any // name, value, …; a value is a string or a float64
}

// Index describes so many values of a TDMS type.
func Index(dataType, count int) []any { return []any{20, dataType, 1, uint64(count)} }

// DAQmxIndex describes so many 16-bit counts at an offset in one of the buffers, whose rows have these widths.
func DAQmxIndex(count, buffer, offset int, widths ...uint32) []any {
	return []any{0x1269, -1, 1, uint64(count), 1, 3, buffer, offset, 0, 0, len(widths), widths}
}

// Segment returns a TDMS segment.
func Segment(flags int, objects []Object, samples ...any) []byte {
	var order binary.ByteOrder = binary.LittleEndian
	if flags&BigEndian != 0 {
		order = binary.BigEndian
	}
	var fields []any
	if flags&Metadata != 0 {
		fields = []any{len(objects)}
	}
	for _, o := range objects {
		if fields = append(append(fields, len(o.Path), o.Path), o.Index...); o.Index == nil {
			fields = append(fields, -1)
		}
		fields = append(fields, len(o.Properties)/2)
		for pair := range slices.Chunk(o.Properties, 2) {
			name := fmt.Sprint(pair[0])
			if text, isText := pair[1].(string); isText {
				fields = append(fields, len(name), name, 0x20, len(text), text)
			} else {
				fields = append(fields, len(name), name, 10, pair[1])
			}
		}
	}
	metadata, data := Pack(order, fields...), Pack(order, samples...)
	return little("TDSm", flags, Pack(order, 4713, uint64(len(metadata)+len(data)), uint64(len(metadata))), metadata, data)
}

// segments splits a take as a logger does, into segments of at most 1,000 frames.
func segments(t Take, flags int, object func(channel, frames int) Object, samples func(Take) []any) (file []byte) {
	for counts := range slices.Chunk(t.Counts, 1000*t.Channels) {
		part := Take{counts, t.Channels, t.RateHz, t.FullScaleVolts}
		if file != nil && part.Frames() == 1000 {
			file = append(file, Segment(flags|Samples, nil, samples(part)...)...)
			continue
		}
		var objects []Object
		for c := range t.Channels {
			o := object(c, part.Frames())
			o.Path, o.Properties = fmt.Sprintf("/'rig'/'ai%d'", c), append(o.Properties, "wf_increment", 1/t.RateHz, "unit_string", "Volts")
			objects = append(objects, o)
		}
		file = append(file, Segment(flags|Metadata|NewObjects|Samples, objects, samples(part)...)...)
	}
	return file
}

func plainTDMS(_ testing.TB, t Take) []byte {
	return segments(t, 0, func(_, frames int) Object { return Object{Index: Index(9, frames)} }, func(part Take) (columns []any) {
		volts := part.Volts()
		for c := range part.Channels {
			columns = append(columns, column(volts, c, part.Channels))
		}
		return columns
	})
}

func daqmxTDMS(_ testing.TB, t Take) []byte {
	return segments(t, DAQmx|Interleaved, func(channel, frames int) Object {
		return Object{Index: DAQmxIndex(frames, 0, 2*channel, uint32(2*t.Channels)), Properties: []any{
			"NI_Scaling_Status", "unscaled", "NI_Number_Of_Scales", 2.0, "NI_Scale[1]_Scale_Type", "Linear",
			"NI_Scale[1]_Linear_Slope", t.VoltsPerCount(), "NI_Scale[1]_Linear_Y_Intercept", 0.0, "NI_Scale[1]_Linear_Input_Source", 0.0,
		}}
	}, func(part Take) []any { return []any{part.Counts} })
}
