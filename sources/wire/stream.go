package wire

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"panelwatch/engine/wave"
)

// blockSamples is when a block is passed on, if the bytes at hand have not run out first.
const blockSamples = 1 << 14

// stream is what decoders write to. It keeps the sample clock, gathers small
// packets into blocks, and lets nothing but finite values through.
type stream struct {
	Settings // as they stand once the stream has described itself
	health

	sink  wave.Sink
	began bool
	err   error     // ends the source
	step  stepWatch // of raw PCM; it outlives a decoder, to check the next one

	sendsBursts bool // the device does not send all that it samples

	volts   []float32 // not yet passed on
	next    int64     // the frame after them
	running bool      // frames have been put since the last Break
	adrift  bool      // nothing tells how the next frame follows the last
	latest  []float32 // each channel's last value, where values need checking
}

// layout is what a stream says of itself. Zero leaves a field to the settings.
type layout struct {
	channels int
	rateHz   float64
	sample   Sample
	names    []string
}

// describe begins the stream, or checks that it is still as it began.
func (s *stream) describe(l layout) bool {
	switch {
	case l.channels != 0 && s.Channels != 0 && l.channels != s.Channels:
		s.refuse("the device sends %d channels, not %d; set channels=%d, or correct the device", l.channels, s.Channels, l.channels)
		return false
	case l.rateHz != 0 && s.RateHz != 0 && math.Abs(l.rateHz-s.RateHz) >= 1:
		s.refuse("the device samples at %.0f S/s, not %.0f; set rate=%.0f, or correct the device", l.rateHz, s.RateHz, l.rateHz)
		return false
	case s.began && l.sample.Bits != 0 && l.sample != s.Sample:
		s.refuse("the device sends %v samples, not %v; set sample=%v, or correct the device", l.sample, s.Sample, l.sample)
		return false
	case s.began || s.err != nil:
		return s.err == nil
	}
	s.Channels, s.RateHz, s.Sample = cmp.Or(l.channels, s.Channels), cmp.Or(l.rateHz, s.RateHz), cmp.Or(l.sample, s.Sample)
	s.Settings = s.assumed()
	s.Names = l.names
	if err := s.frame.check(s.Settings); err != nil {
		s.refuse("%v", err)
		return false
	}
	clip := s.FullScaleVolts
	if s.Sample.isCounts() {
		counts, _ := s.Sample.counts()
		clip *= 1 - max(1.5/counts, 1e-6) // takes in the top count, however it is rounded
	}
	s.err = s.sink.Begin(wave.Format{
		Origin: s.Origin, RateHz: s.RateHz, Channels: s.Channels, Live: true, Names: l.names,
		ClipVolts: slices.Repeat([]float32{float32(clip)}, s.Channels),
	})
	s.began, s.latest = s.err == nil, make([]float32, s.Channels)
	return s.began
}

// refuse turns down data that does not match the settings. That ends a source
// that has never worked; one that has must wait for its device to come right.
func (s *stream) refuse(format string, args ...any) {
	s.complaint = fmt.Sprintf(format, args...)
	if !s.worked && s.err == nil {
		s.err = fmt.Errorf("%s: %s", s.Origin, s.complaint)
	}
}

// put adds whole frames of binary samples.
func (s *stream) put(samples []byte) {
	volts := s.room(len(samples) / s.Sample.Bytes)
	s.Sample.decode(volts, samples, s.unit())
	s.commit(volts)
}

// room returns space for n values, to be filled and then committed.
func (s *stream) room(n int) []float32 {
	s.alive()
	s.volts = slices.Grow(s.volts, n)
	return s.volts[len(s.volts):][:n]
}

func (s *stream) commit(volts []float32) {
	if !s.Sample.isCounts() {
		s.check(volts)
	}
	s.volts = s.volts[:len(s.volts)+len(volts)]
	s.next += int64(len(volts) / s.Channels)
	s.running = s.running || len(volts) > 0
	if len(s.volts) >= blockSamples {
		s.pass()
	}
}

// check makes values finite. One that is missing repeats the last, so that it makes no step.
func (s *stream) check(volts []float32) {
	const farBeyond = 1000 // times full scale: more could overflow in the engine
	fullScale, beyond := float32(s.FullScaleVolts), 0
	for ; len(volts) > 0; volts = volts[s.Channels:] {
		for c, v := range volts[:s.Channels] {
			switch size := max(v, -v); {
			case size <= 1.5*fullScale:
			case math.IsNaN(float64(v)):
				v = s.latest[c]
			case size > math.MaxFloat32:
				v = min(max(v, -fullScale), fullScale)
			default:
				v = min(max(v, -farBeyond*fullScale), farBeyond*fullScale)
				beyond++
			}
			volts[c], s.latest[c] = v, v
		}
	}
	s.beyondRange += beyond
}

// alive notes that the device was understood, and puts the clock right if it was adrift.
func (s *stream) alive() {
	if s.adrift && s.worked {
		// A restart too quick to show as NO DATA left the panel unheard all the same.
		if frames := s.skipSilence(); s.link.State == wave.Flowing {
			s.link.LostFrames += frames
		}
	}
	s.adrift = false
	s.understood()
}

// skipSilence moves the clock over the time since the device was last understood.
func (s *stream) skipSilence() (frames int64) {
	frames = max(1, s.framesIn(s.sinceAlive()))
	s.skip(frames)
	return frames
}

func (s *stream) framesIn(d time.Duration) int64 { return int64(d.Seconds() * s.RateHz) }

// skip moves the clock over frames that will not come.
func (s *stream) skip(frames int64) {
	if frames > 0 {
		s.pause()
		s.next += frames
	}
}

// lose counts damage to a stream that has no counter, and leaves a gap for it.
func (s *stream) lose(packets, frames int64) {
	s.link.LostPackets += packets
	s.link.LostFrames += frames
	s.skip(frames)
}

// pass hands over the frames that have gathered.
func (s *stream) pass() {
	if len(s.volts) > 0 {
		s.sink.Samples(wave.Block{Start: s.next - int64(len(s.volts)/s.Channels), Volts: s.volts})
		s.volts = s.volts[:0]
	}
}

// pause tells the sink not to wait for more.
func (s *stream) pause() {
	if s.pass(); s.running {
		s.running = false
		s.sink.Break()
	}
}
