package wire

import (
	"bytes"
	"fmt"
	"slices"
)

// serialPlotFormat is SerialPlot's custom frame: a sync word, the size of the
// samples unless it is fixed, the samples, and perhaps the low byte of their sum.
var serialPlotFormat = format{
	name: "serialplot", sample: "s16le", options: []string{"sync", "size", "checksum"},
	newDecoder: func(out *stream) decoder { return &plotDecoder{out: out} },
	newEncoder: func(s Settings) encoder { return &plotEncoder{Settings: s} },
}

// plotFrame is the shape of a frame, as set in SerialPlot's Data Format tab.
type plotFrame struct {
	sync       []byte
	sizeBytes  int // of the size field; 0 if there is none
	fixedBytes int // of samples, if there is no size field
	checksum   bool
}

// check reports whether whole sets of samples fit the frame.
func (f plotFrame) check(s Settings) error {
	switch {
	case s.format.options == nil:
	case f.fixedBytes%s.frameBytes() != 0:
		return fmt.Errorf("size=%d is not a multiple of the %d bytes that %d channels of %v take; count only the samples", f.fixedBytes, s.frameBytes(), s.Channels, s.Sample)
	case f.sizeBytes == 1 && s.frameBytes() > 0xFF:
		return fmt.Errorf("%d channels of %v are too many for one size byte; set size=word", s.Channels, s.Sample)
	}
	return nil
}

func (f plotFrame) overhead() int {
	if f.checksum {
		return len(f.sync) + f.sizeBytes + 1
	}
	return len(f.sync) + f.sizeBytes
}

func sum(data []byte) (low byte) {
	for _, b := range data {
		low += b
	}
	return low
}

type plotDecoder struct {
	out     *stream
	pending []byte
	usual   int // bytes of samples in the last good frame; 0 before the first
	skipped int // bytes since then
}

func (d *plotDecoder) decode(data []byte) {
	d.pending = append(d.pending, data...)
	d.scan(false)
}

func (d *plotDecoder) settle(quiet bool) {
	if quiet {
		d.scan(true)
	}
}

// scan takes a frame only when the next sync word follows it, or silence does:
// samples can imitate a sync word, and a one-byte sum misses much.
func (d *plotDecoder) scan(quiet bool) {
	f, rest := d.out.frame, d.pending
	for {
		i := bytes.Index(rest, f.sync)
		if i < 0 {
			i = max(len(rest)-len(f.sync)+1, 0)
		}
		rest, d.skipped = rest[i:], d.skipped+i
		head := len(f.sync) + f.sizeBytes
		if len(rest) < head {
			break
		}
		size := d.size(rest[len(f.sync):head])
		end := f.overhead() + size
		if size > 0 && len(rest) < end+len(f.sync) && (!quiet || len(rest) < end) {
			if !quiet || !bytes.Contains(rest[1:], f.sync) || size == d.usual {
				break
			}
			size = 0
		}
		if size > 0 && bytes.HasPrefix(f.sync, rest[end:min(len(rest), end+len(f.sync))]) && d.put(rest[head:head+size], rest[end-1]) {
			rest = rest[end:]
		} else {
			rest, d.skipped = rest[1:], d.skipped+1
		}
	}
	d.pending = append(d.pending[:0], rest...)
}

// size returns the bytes of samples that a size field declares, or 0 if that cannot be right.
func (d *plotDecoder) size(field []byte) int {
	out := d.out
	size := out.frame.fixedBytes
	for i, b := range field {
		if out.Sample.BigEndian {
			i = len(field) - 1 - i
		}
		size |= int(b) << (8 * i)
	}
	if size%out.frameBytes() != 0 {
		out.complaint = "SerialPlot frames do not hold whole sets of samples; check channels=, sample= and size="
		return 0
	}
	return size
}

func (d *plotDecoder) put(samples []byte, checksum byte) bool {
	out := d.out
	if out.frame.checksum && sum(samples) != checksum {
		out.complaint = "SerialPlot frames fail their checksum; check checksum= and the baud rate"
		return false
	}
	if d.usual > 0 && d.skipped > 0 {
		whole := d.usual + out.frame.overhead()
		frames := max(1, (d.skipped+whole/2)/whole)
		out.lose(int64(frames), int64(frames*d.usual/out.frameBytes()))
	}
	d.usual, d.skipped = len(samples), 0
	out.put(samples)
	return true
}

type plotEncoder struct {
	Settings
	samples []byte // too few yet for a frame of fixed size
}

func (e *plotEncoder) packetFrames() int {
	if e.frame.sizeBytes == 1 {
		return 0xFF / e.frameBytes()
	}
	return max(1, datagramBytes/2/e.frameBytes())
}

func (e *plotEncoder) encode(dst []byte, _ int64, volts []float32) []byte {
	e.samples = e.Sample.append(e.samples, volts, e.unit())
	size, rest := e.frame.fixedBytes, e.samples
	if size == 0 {
		size = len(rest)
	}
	for ; len(rest) >= max(size, 1); rest = rest[size:] {
		field := []byte{byte(size), byte(size >> 8)}[:e.frame.sizeBytes]
		if e.Sample.BigEndian {
			slices.Reverse(field)
		}
		if dst = append(append(append(dst, e.frame.sync...), field...), rest[:size]...); e.frame.checksum {
			dst = append(dst, sum(rest[:size]))
		}
	}
	e.samples = append(e.samples[:0], rest...)
	return dst
}
