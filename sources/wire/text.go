package wire

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// textFormat is a line a frame, as the Arduino serial plotter takes it.
var textFormat = format{
	name: "text", describes: true,
	newDecoder: func(out *stream) decoder { return &textDecoder{out: out} },
	newEncoder: func(s Settings) encoder { return textEncoder{s} },
}

const (
	maxLineBytes = 4096
	// linesToTell is how many lines of one shape in a row are samples, and not a boot message.
	linesToTell = 8
)

type textDecoder struct {
	out  *stream
	part []byte // of a line
	line textLine

	inStep  bool
	heading []string // the last line of only words, which may name the channels
	trial   [][]byte // lines of one shape, until there are enough to tell
	columns int      // of those lines
	misfits int      // lines in a row, once in step
}

func (d *textDecoder) decode(data []byte) {
	// Some devices send a line a datagram, and no line ends.
	if d.out.Link == Datagrams && len(d.part) == 0 && !bytes.ContainsAny(data, "\r\n") {
		d.take(data)
		return
	}
	end := byte('\n')
	if bytes.IndexByte(data, end) < 0 {
		end = '\r'
	}
	for {
		line, rest, ended := bytes.Cut(data, []byte{end})
		if !ended || len(d.part) > 0 {
			d.part = append(d.part, line[:min(len(line), maxLineBytes-len(d.part))]...)
			line = d.part
		}
		if !ended {
			return
		}
		d.take(bytes.Trim(line, "\r\x00"))
		d.part, data = d.part[:0], rest
	}
}

// settle leaves an unfinished line alone: its last value may be missing digits.
func (d *textDecoder) settle(bool) {}

func (d *textDecoder) take(text []byte) {
	out, line := d.out, &d.line
	text = text[:min(len(text), maxLineBytes)]
	if line.parse(text); len(line.values)+len(line.words) == 0 {
		return
	}
	if !d.inStep {
		d.try(text)
		return
	}
	if line.isData() && len(line.values) == out.Channels && d.put() {
		d.misfits = 0
		return
	}
	// A message among the samples takes no time; a damaged line stood for a frame or two.
	if fields := len(line.values) + len(line.words); len(line.values) > len(line.words) || fields == 1 && bytes.IndexAny(text, "-0123456789") == 0 {
		out.lose(1, int64(max(1, (fields+out.Channels/2)/out.Channels)))
	}
	if d.misfits++; d.misfits == linesToTell {
		d.inStep, d.misfits = false, 0
	}
}

// try holds lines back until enough agree, and then begins with them.
func (d *textDecoder) try(text []byte) {
	out, line := d.out, &d.line
	if len(line.values) == 0 {
		d.heading = texts(line.words)
	}
	if !line.isData() || len(line.values) != d.columns {
		d.trial, d.columns = nil, len(line.values)
	}
	if !line.isData() {
		return
	}
	if d.trial = append(d.trial, bytes.Clone(text)); len(d.trial) < linesToTell {
		return
	}
	trial, l := d.trial, layout{channels: d.columns, names: texts(line.names)}
	if d.trial = nil; l.names == nil && len(d.heading) == d.columns {
		l.names = d.heading
	}
	switch {
	case d.columns > MaxChannels:
		out.refuse("lines hold %d values, and at most %d channels are read", d.columns, MaxChannels)
	case d.columns < 3 && out.assumedChannels >= 3 && !out.began:
		// Too few for any panel: a count-down at boot, perhaps.
		out.complaint = "lines hold fewer than 3 values; print one for each sensor on every line"
	case !out.began && !out.Sample.isCounts() && out.scaleVolts == 0 && d.areCounts(trial):
		out.refuse("the values are whole numbers, so not volts; name the converter with sample=u10, u12 or s16 and so on, or give scale= the volts of a count")
	case out.describe(l):
		for _, text := range trial {
			line.parse(text)
			d.inStep = d.put()
		}
	}
}

func (d *textDecoder) areCounts(lines [][]byte) (nonZero bool) {
	for _, text := range lines {
		if d.line.parse(text); !d.line.whole {
			return false
		}
		nonZero = nonZero || slices.Max(d.line.values) != 0 || slices.Min(d.line.values) != 0
	}
	return nonZero
}

// put adds the line that was last parsed, unless its names or counts are wrong.
func (d *textDecoder) put() bool {
	out, line := d.out, &d.line
	if len(line.names) > 0 && out.Names != nil && !line.arrange(out.Names) {
		out.complaint = "the values' names have changed; restart panelwatch if that is meant"
		return false
	}
	scale, zero := float64(out.unit()), 0.0
	if out.Sample.isCounts() {
		var counts float64
		counts, zero = out.Sample.counts()
		for _, v := range line.values {
			if !(math.Abs(v-zero) <= counts) {
				out.complaint = "the values are beyond the range of sample=" + out.Sample.String() + "; name the right converter"
				return false
			}
		}
		scale /= counts
	}
	volts := out.room(out.Channels)
	for c, v := range line.values {
		volts[c] = float32((v - zero) * scale)
	}
	out.commit(volts)
	return true
}

type textEncoder struct{ Settings }

func (e textEncoder) packetFrames() int {
	const valueBytes = len("-1.23456e-05,")
	return max(1, datagramBytes/(valueBytes*e.Channels+len(strings.Join(e.Names, "00:"))))
}

func (e textEncoder) encode(dst []byte, _ int64, volts []float32) []byte {
	for i, v := range volts {
		if c := i % e.Channels; e.Names != nil {
			dst = append(append(dst, cmp.Or(e.Names[c], strconv.Itoa(c+1))...), ':')
		}
		if value := e.Sample.value(v, e.unit()); e.Sample.isCounts() {
			dst = strconv.AppendInt(dst, int64(value), 10)
		} else {
			dst = strconv.AppendFloat(dst, value, 'f', 5, 32)
		}
		if dst = append(dst, ','); (i+1)%e.Channels == 0 {
			dst[len(dst)-1] = '\n'
		}
	}
	return dst
}
