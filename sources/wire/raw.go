package wire

import "panelwatch/sources/files"

// pcmFormat is interleaved samples and nothing else. It cannot regain step
// after a lost byte, so a stepWatch looks out for that.
var pcmFormat = format{
	name: "pcm", sample: "s16le",
	newDecoder: func(out *stream) decoder {
		out.step.restart()
		return &pcmDecoder{out: out}
	},
	newEncoder: func(s Settings) encoder { return pcmEncoder{s} },
}

type pcmDecoder struct {
	out     *stream
	started bool   // past any WAV header
	part    []byte // of a frame, or of the header
}

func (d *pcmDecoder) decode(data []byte) {
	if !d.started {
		if data, d.started = d.skipHeader(data); !d.started {
			return
		}
	}
	frame := d.out.frameBytes()
	if len(d.part) > 0 {
		n := min(frame-len(d.part), len(data))
		if d.part, data = append(d.part, data[:n]...), data[n:]; len(d.part) < frame {
			return
		}
		d.put(d.part)
	}
	whole := len(data) - len(data)%frame
	d.put(data[:whole])
	d.part = append(d.part[:0], data[whole:]...)
}

// skipHeader reads the WAV header that sox, arecord and ffmpeg put before
// their samples. Taken for samples, it would rotate the channels.
func (d *pcmDecoder) skipHeader(data []byte) (samples []byte, done bool) {
	d.part = append(d.part, data...)
	header, err := files.ReadWAVHeader(d.part)
	if err == nil && header.Incomplete {
		return nil, false
	}
	samples, d.part = d.part[header.Bytes:], nil
	if err != nil {
		d.out.refuse("%v", err)
		return nil, false
	}
	return samples, d.out.describe(layout{channels: header.Channels, rateHz: header.RateHz, sample: Sample{header.Encoding, 8 * header.Encoding.Bytes}})
}

func (d *pcmDecoder) put(frames []byte) {
	out := d.out
	if len(frames) == 0 {
		return
	}
	fault := out.step.watch(out.Settings, frames)
	if fault != "" {
		out.raise(outOfStep, fault, noDataAfter)
	}
	if fault != "" && out.step.garbled { // it would be taken for one hit after another
		out.alive()
		out.lose(0, int64(len(frames)/out.frameBytes()))
		return
	}
	out.put(frames)
}

func (d *pcmDecoder) settle(bool) {}

type pcmEncoder struct{ Settings }

func (e pcmEncoder) packetFrames() int { return datagramBytes / e.frameBytes() }

func (e pcmEncoder) encode(dst []byte, _ int64, volts []float32) []byte {
	return e.Sample.append(dst, volts, e.unit())
}
