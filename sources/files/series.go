package files

import (
	"encoding/binary"
	"io"
	"math"

	"panelwatch/sources/pcm"
)

// series is one column of numbers, wherever in a file they lie. A format
// finds its series and hands them to useSeries, which does the rest.
type series struct {
	Channel
	data   *io.SectionReader
	runs   []run
	length int64           // values in runs; more than Samples if some are blank
	scale  func([]float64) // from stored numbers to values, in place; may be nil
	signal bool            // known not to be a time or index column
}

// run is count values a stride of bytes apart, repeated every so many bytes.
type run struct {
	encoding          pcm.Encoding
	at, count, stride int64
	repeats, every    int64
}

var float64LE = pcm.Encoding{Kind: pcm.Float, Bytes: 8}

// add appends as much of a run as lies before the byte at end.
func (s *series) add(r run, end int64) {
	room := end - r.at - int64(r.encoding.Bytes) // from the first value to the last that could fit
	if room < 0 || r.count <= 0 {
		return
	}
	if r.repeats > 1 && r.every == r.count*r.stride {
		r.count, r.repeats = r.count*r.repeats, 1
	}
	if r.repeats > 1 {
		whole := min(r.repeats-1, room/r.every)
		s.extend(run{r.encoding, r.at, r.count, r.stride, whole, r.every})
		r.at, room = r.at+whole*r.every, room-whole*r.every
	}
	s.extend(run{r.encoding, r.at, min(r.count, room/r.stride+1), r.stride, 1, 0})
}

// extend folds evenly spaced runs into one, so that a long file's index stays small.
func (s *series) extend(r run) {
	s.length += r.count * r.repeats
	s.Samples = s.length
	if n := len(s.runs); n > 0 && r.repeats == 1 {
		last := &s.runs[n-1]
		if last.encoding == r.encoding && last.count == r.count && last.stride == r.stride &&
			(last.repeats == 1 || r.at == last.at+last.repeats*last.every) {
			last.every, last.repeats = (r.at-last.at)/last.repeats, last.repeats+1
			return
		}
	}
	if r.repeats > 0 {
		s.runs = append(s.runs, r)
	}
}

// holdsCounts marks unscaled integers as a converter's, which are fractions of full scale.
func (s *series) holdsCounts(e pcm.Encoding) {
	if e.Kind == pcm.Float {
		return
	}
	s.Unit, s.FullScale, s.Limit, s.Finite = "counts", float32(e.Counts()), float32(e.Counts()-1), true
	if e.Kind == pcm.Unsigned {
		s.Zero = s.FullScale
	}
}

// cursor reads a series from its start.
type cursor struct {
	*series
	pages             *pages
	run, repeat, next int64
}

// fill reads the next values, and NaN once there are none.
func (c *cursor) fill(values []float64) error {
	dst := values
	for len(dst) > 0 && c.run < int64(len(c.runs)) {
		r := &c.runs[c.run]
		src, err := c.pages.from(c.data, r.at+c.repeat*r.every+c.next*r.stride, r.encoding.Bytes)
		if err != nil {
			return err
		}
		n := min(int64(len(dst)), r.count-c.next, int64(len(src)-r.encoding.Bytes)/r.stride+1)
		gather(dst[:n], src, int(r.stride), r.encoding)
		if dst, c.next = dst[n:], c.next+n; c.next == r.count {
			if c.next, c.repeat = 0, c.repeat+1; c.repeat == r.repeats {
				c.repeat, c.run = 0, c.run+1
			}
		}
	}
	if c.scale != nil {
		c.scale(values[:len(values)-len(dst)])
	}
	for i := range dst {
		dst[i] = math.NaN()
	}
	return nil
}

// gather decodes numbers that lie a stride apart.
func gather(dst []float64, src []byte, stride int, e pcm.Encoding) {
	switch e {
	case pcm.S16LE:
		for i := range dst {
			dst[i] = float64(int16(binary.LittleEndian.Uint16(src[i*stride:])))
		}
	case pcm.F32LE:
		for i := range dst {
			dst[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(src[i*stride:])))
		}
	case float64LE:
		for i := range dst {
			dst[i] = math.Float64frombits(binary.LittleEndian.Uint64(src[i*stride:]))
		}
	default:
		for i := range dst {
			dst[i] = e.Value(src[i*stride:])
		}
	}
}

// pageBytes is how much is read at a time. A page holds 8 bytes more, so that no value straddles two.
const pageBytes = 32 << 10

// pages keeps what was read last, so that interleaved channels share each read.
type pages struct {
	held   []page
	oldest int
	limit  int
}

type page struct {
	data  *io.SectionReader
	at    int64
	bytes []byte
}

// from returns at least need bytes, from an offset to the end of its page.
func (p *pages) from(data *io.SectionReader, at int64, need int) ([]byte, error) {
	start, i := at&^(pageBytes-1), 0
	for i < len(p.held) && (p.held[i].at != start || p.held[i].data != data) {
		i++
	}
	if i == len(p.held) {
		if i < p.limit {
			p.held = append(p.held, page{bytes: make([]byte, pageBytes+8)})
		} else {
			i, p.oldest = p.oldest, (p.oldest+1)%p.limit
		}
		buffer := p.held[i].bytes[:pageBytes+8]
		got, _ := data.ReadAt(buffer, start)
		p.held[i] = page{data, start, buffer[:got]}
	}
	if bytes := p.held[i].bytes; at-start+int64(need) <= int64(len(bytes)) {
		return bytes[at-start:], nil
	}
	return nil, damaged(at, "it can no longer be read")
}

// useSeries makes the file's channels of the series that are not time or index
// columns. statedHz is the rate that the file's settings give, or 0.
func (f *File) useSeries(all []*series, statedHz float64) error {
	signals, stretches, err := f.separateAxes(all, statedHz)
	if err != nil {
		return err
	}
	if err := checkChannels(len(signals)); err != nil {
		return err
	}
	factors, frames := make([]float64, len(signals)), int64(0)
	for c, s := range signals {
		factors[c] = 1
		if volts := voltsIn(s.Unit); volts > 0 {
			factors[c], s.Unit, s.Limit = volts, "V", s.Limit*float32(volts)
		}
		f.Channels, frames = append(f.Channels, s.Channel), max(frames, s.length)
		f.RateHz = max(f.RateHz, s.RateHz)
	}
	for c, s := range signals {
		f.Channels[c].Finite = s.Finite && s.length == frames && s.FullScale < LargestValue
	}
	f.Events = len(stretches)
	f.read = func(emit func(Block) error) error { return readSeries(signals, factors, frames, stretches, emit) }
	return nil
}

func readSeries(signals []*series, factors []float64, frames int64, stretches []stretch, emit func(Block) error) error {
	channels, shared := len(signals), &pages{limit: 2*len(signals) + 8}
	step := min(frames, int64(blockSamples/channels))
	column, values := make([]float64, step), make([]float32, step*int64(channels))
	cursors := make([]cursor, channels)
	for c, s := range signals {
		cursors[c] = cursor{series: s, pages: shared}
	}
	for i, stretch := range stretches {
		end := frames
		if i+1 < len(stretches) {
			end = min(end, stretches[i+1].row)
		}
		for row := stretch.row; row < end; row += step {
			n := int(min(step, end-row))
			for c := range cursors {
				if err := cursors[c].fill(column[:n]); err != nil {
					return err
				}
				factor := factors[c]
				for j, v := range column[:n] {
					values[j*channels+c] = float32(v * factor)
				}
			}
			if err := emit(Block{stretch.start + row - stretch.row, values[:n*channels]}); err != nil {
				return err
			}
		}
	}
	return nil
}
