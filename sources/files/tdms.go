package files

import (
	"cmp"
	"encoding/binary"
	"maps"
	"regexp"
	"slices"
	"strings"

	"panelwatch/sources/table"
)

// The flags in a TDMS segment's table of contents.
const (
	tdmsHasMetadata = 1 << 1
	tdmsNewObjects  = 1 << 2
	tdmsHasSamples  = 1 << 3
	tdmsInterleaved = 1 << 5
	tdmsBigEndian   = 1 << 6
)

const tdmsLeadInBytes = 28

// tdmsObject is the file, a group or a channel.
type tdmsObject struct {
	series
	path       string
	properties map[string]any // float64 or string
	index      tdmsIndex      // as last given
	listed     bool           // among the present segment's objects
	hasSamples bool           // in the present segment
}

// tdmsFile is the state that each segment inherits from those before it.
type tdmsFile struct {
	*File
	byPath  map[string]*tdmsObject
	objects []*tdmsObject // in order of appearance
	listed  []*tdmsObject // in the order of their samples
}

// openTDMS reads NI's TDMS, versions 1 and 2, with DAQmx raw data.
func openTDMS(f *File) error {
	t := &tdmsFile{File: f, byPath: map[string]*tdmsObject{}}
	for at := int64(0); at < f.data.Size(); {
		var err error
		if at, err = t.readSegment(at); err != nil || f.ctx.Err() != nil {
			return cmp.Or(err, f.ctx.Err())
		}
	}
	return t.useChannels()
}

// readSegment returns where the next segment starts.
func (t *tdmsFile) readSegment(at int64) (int64, error) {
	size, leadIn := t.data.Size(), readUpTo(t.data, at, tdmsLeadInBytes)
	if len(leadIn) < tdmsLeadInBytes || at > 0 && slices.Max(leadIn) == 0 { // or room that was reserved and never filled
		t.noteCutOff()
		return size, nil
	}
	if string(leadIn[:4]) != "TDSm" {
		return 0, damaged(at, "a TDMS segment should start here")
	}
	contents := binary.LittleEndian.Uint32(leadIn[4:])
	order := byteOrder(contents&tdmsBigEndian != 0)
	length, metadataBytes := order.Uint64(leadIn[12:]), order.Uint64(leadIn[20:])
	at += tdmsLeadInBytes
	if metadataBytes > length {
		return 0, damaged(at-tdmsLeadInBytes, "a segment is shorter than its metadata")
	}
	cutOff := length > uint64(size-at)
	if cutOff {
		t.noteCutOff()
		if length = uint64(size - at); metadataBytes > length {
			return size, nil
		}
	}
	if contents&tdmsHasMetadata != 0 {
		if err := t.readMetadata(at, int64(metadataBytes), order, contents&tdmsNewObjects != 0); err != nil {
			return 0, err
		}
	}
	end := at + int64(length)
	if contents&tdmsHasSamples == 0 {
		return end, nil
	}
	return end, t.placeSamples(at+int64(metadataBytes), end, order, contents&tdmsInterleaved != 0, cutOff)
}

// placeSamples finds each channel's values in a segment, which repeats one layout, a chunk, to its end.
func (t *tdmsFile) placeSamples(at, end int64, order binary.ByteOrder, interleaved, cutOff bool) error {
	var chunkBytes, frameBytes int64
	var bufferRows, bufferAt []int64 // DAQmx interleaves each device's samples in a buffer of its own
	var widths []int64
	for _, o := range t.listed {
		switch x := &o.index; {
		case !o.hasSamples:
		case x.widths == nil:
			chunkBytes, frameBytes = chunkBytes+x.bytes, frameBytes+x.valueBytes
		case widths != nil && !slices.Equal(widths, x.widths):
			return damaged(at, "its DAQmx channels disagree on the layout of their samples")
		default:
			if widths == nil {
				widths, bufferRows = x.widths, make([]int64, len(x.widths))
			}
			bufferRows[x.buffer] = max(bufferRows[x.buffer], x.count)
		}
	}
	if widths != nil && chunkBytes > 0 {
		return damaged(at, "a segment mixes DAQmx and other samples")
	}
	for i, width := range widths {
		bufferAt, chunkBytes = append(bufferAt, at+chunkBytes), chunkBytes+width*bufferRows[i]
	}
	if chunkBytes == 0 {
		return nil
	}
	chunks, next := (end-at+chunkBytes-1)/chunkBytes, at
	// A finished segment may end in a smaller chunk, which has the same share of every channel.
	var lastBytes int64
	if !cutOff && !interleaved && widths == nil {
		lastBytes = (end - at) % chunkBytes
	}
	lastAt := end - lastBytes
	wholeEnd := lastAt
	for _, o := range t.listed {
		if !o.hasSamples {
			continue
		}
		x := &o.index
		r := run{x.encoding, next, x.count, x.valueBytes, chunks, chunkBytes}
		r.encoding.BigEndian = order == binary.BigEndian
		switch {
		case x.widths != nil:
			r.at, r.stride = bufferAt[x.buffer]+x.offset, widths[x.buffer]
		case interleaved && frameBytes > 0:
			r.count, r.stride, r.repeats = (end-at)/frameBytes, frameBytes, 1
			next += x.valueBytes
		default:
			next += x.bytes
		}
		count := int64(float64(x.count) * float64(lastBytes) / float64(chunkBytes))
		if r.encoding.Valid() {
			o.add(r, wholeEnd)
			o.add(run{encoding: r.encoding, at: lastAt, count: count, stride: r.stride}, end)
		}
		lastAt += count * x.valueBytes
	}
	return nil
}

var tdmsPath = regexp.MustCompile(`^(/'((?:[^']|'')*)')/'((?:[^']|'')*)'$`)

// useChannels takes every channel that holds numbers, from all groups.
func (t *tdmsFile) useChannels() error {
	var all []*series
	var groups []string
	uses := map[string]int{}
	for _, o := range t.objects {
		path := tdmsPath.FindStringSubmatch(o.path)
		if path == nil || o.length == 0 {
			continue
		}
		o.data, o.Name, o.Unit = t.data, strings.ReplaceAll(path[3], "''", "'"), o.text("unit_string")
		if interval, found := o.number("wf_increment"); found {
			o.RateHz = reciprocal(interval * cmp.Or(secondsIn(o.text("wf_xunit_string")), 1))
		}
		o.signal = o.length < leastUnnamedAxis || !timeName.MatchString(table.Key(o.Name))
		if !o.signal && o.Unit == "" {
			_, o.Unit = SplitUnit(o.Name)
		}
		t.setScale(o, t.byPath[path[1]], t.byPath["/"])
		all, groups = append(all, &o.series), append(groups, strings.ReplaceAll(path[2], "''", "'"))
		uses[o.Name]++
	}
	if len(all) > maxColumns {
		return checkChannels(len(all))
	}
	var stated statedRate
	for i, s := range all {
		if uses[s.Name] > 1 && s.signal {
			s.Name = groups[i] + "/" + s.Name
		}
	}
	if slices.ContainsFunc(all, func(s *series) bool { return s.RateHz == 0 }) {
		for _, o := range t.objects {
			for _, name := range slices.Sorted(maps.Keys(o.properties)) {
				if value, isNumber := o.number(name); isNumber {
					stated.consider(name, value, "")
				}
			}
		}
	}
	return t.useSeries(all, stated.settle(t.File))
}

func (o *tdmsObject) text(property string) string {
	text, _ := o.properties[property].(string)
	return text
}

func (o *tdmsObject) number(property string) (float64, bool) {
	value, found := o.properties[property].(float64)
	return value, found
}
