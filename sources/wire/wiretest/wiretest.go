// Package wiretest has a signal to send and a sink to hear it with, for tests of streams.
package wiretest

import (
	"math/rand/v2"
	"slices"
	"sync"

	"panelwatch/engine/wave"
)

// The shape of a Signal.
const (
	Channels       = 6
	RateHz         = 48000
	FullScaleVolts = 8
)

// Signal returns interleaved noise with an offset of its own on each channel.
// Every value is a whole count of 16 bits, so it crosses a link unchanged.
func Signal(frames int, seed uint64) []float32 {
	random, offsets := rand.New(rand.NewPCG(seed, 0)), [Channels]int{40, -25, 300, 10, -90, 150}
	volts := make([]float32, frames*Channels)
	for i := range volts {
		volts[i] = float32(offsets[i%Channels]+int(5*random.NormFloat64())) * FullScaleVolts / 32768
	}
	return volts
}

// Heard is all that a Sink was given.
type Heard struct {
	Format wave.Format
	Runs   []wave.Block // blocks joined up, where no gap or Break parts them
	Broken bool         // a Break has come since the last block
	Links  []wave.Link
}

// Volts returns the samples of every run, end to end.
func (h Heard) Volts() (volts []float32) {
	for _, run := range h.Runs {
		volts = append(volts, run.Volts...)
	}
	return volts
}

// Link returns the latest report.
func (h Heard) Link() wave.Link {
	if len(h.Links) == 0 {
		return wave.Link{}
	}
	return h.Links[len(h.Links)-1]
}

// Sink keeps what it is given, and panics on what a source must never do. It is safe for concurrent use.
type Sink struct {
	mu    sync.Mutex
	heard Heard
	next  int64
}

// Heard returns what has come so far.
func (s *Sink) Heard() Heard {
	s.mu.Lock()
	defer s.mu.Unlock()
	heard := s.heard
	heard.Runs = slices.Clone(heard.Runs)
	return heard
}

// Begin implements wave.Sink.
func (s *Sink) Begin(format wave.Format) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.heard.Format.Channels != 0 {
		panic("a live source began twice")
	}
	s.heard.Format = format
	return nil
}

// Samples implements wave.Sink.
func (s *Sink) Samples(b wave.Block) {
	s.mu.Lock()
	defer s.mu.Unlock()
	h := &s.heard
	switch {
	case b.Start < s.next:
		panic("the sample clock ran backwards")
	case len(b.Volts)%h.Format.Channels != 0:
		panic("a block holds part of a frame")
	case slices.ContainsFunc(b.Volts, func(v float32) bool { return !(v > -1e12 && v < 1e12) }):
		panic("a value is not finite")
	case len(h.Runs) == 0 || h.Broken:
		h.Runs = append(h.Runs, wave.Block{Start: b.Start})
	case b.Start > s.next:
		panic("a gap came with no Break")
	}
	run := &h.Runs[len(h.Runs)-1]
	run.Volts, h.Broken, s.next = append(run.Volts, b.Volts...), false, b.Start+int64(len(b.Volts)/h.Format.Channels)
}

// Break implements wave.Sink.
func (s *Sink) Break() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heard.Broken = true
}

// Link implements wave.Sink.
func (s *Sink) Link(link wave.Link) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heard.Links = append(s.heard.Links, link)
}
