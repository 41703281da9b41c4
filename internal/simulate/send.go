package simulate

import (
	"context"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/sources"
	"panelwatch/sources/plate"
	"panelwatch/sources/wire"
)

const (
	// sliceS is how much is sent at once: little enough for a small UDP buffer.
	sliceS = 0.002
	// aheadBlocks are made in advance, so that working out a hit does not hold up the stream.
	aheadBlocks = 32
	heartbeatS  = 0.2
)

// Device sends a source as a data acquisition unit would.
type Device struct {
	Settings wire.Settings
	Panel    *panel.Panel
	Events   iter.Seq[plate.Event] // the hits in the source; may be nil
	OnHit    func(plate.Event)     // told of each as it is sent
	Bursts   bool                  // send only the hits, with heartbeats between
	Speed    float64               // 1 is real time, 0 flat out
}

// Send writes the source to w until it ends. Several recordings follow one another.
func (d Device) Send(ctx context.Context, source sources.Source, w io.Writer) error {
	group, ctx := errgroup.WithContext(ctx)
	blocks, spare := make(chan wave.Block, aheadBlocks), make(chan []float32, aheadBlocks+2)
	_, channels := sources.Wired(nil, d.Panel)
	s := &sender{Device: d, channels: channels}
	group.Go(func() error {
		defer close(blocks)
		var offset, next int64
		begin := func(format wave.Format) error {
			offset = next
			return s.begin(format, w)
		}
		return each(ctx, source, begin, func(b wave.Block) error {
			var volts []float32
			select {
			case volts = <-spare:
			default:
			}
			next = offset + b.Start + int64(len(b.Volts)/len(d.Panel.Sensors))
			select {
			case blocks <- wave.Block{Start: offset + b.Start, Volts: append(volts[:0], wired(b.Volts, d.Panel)...)}:
			case <-ctx.Done():
			}
			return nil
		})
	})
	group.Go(func() error {
		if d.Events == nil {
			d.Events = slices.Values([]plate.Event(nil))
		}
		var stop func()
		s.nextEvent, stop = iter.Pull(d.Events)
		defer stop()
		s.event, s.more = s.nextEvent()
		for b := range blocks {
			if err := s.send(ctx, b); err != nil {
				return err
			}
			spare <- b.Volts
		}
		return nil
	})
	return group.Wait()
}

type sender struct {
	Device
	out      *wire.Transmitter
	channels int
	rateHz   float64
	began    time.Time

	nextEvent func() (plate.Event, bool)
	event     plate.Event
	more      bool
	burstEndS float64 // 0 between bursts
	beatS     float64
}

func (s *sender) begin(format wave.Format, w io.Writer) (err error) {
	settings := s.Settings
	switch {
	case settings.RateHz != 0 && math.Abs(settings.RateHz-format.RateHz) >= 1, s.out != nil && s.rateHz != format.RateHz:
		return fmt.Errorf("%s is sampled at %.0f S/s, and the stream is not; leave rate= out, and send one rate at a time", format.Origin, format.RateHz)
	case settings.Channels != 0 && settings.Channels != s.channels:
		return fmt.Errorf("the panel takes %d channels, not %d; leave channels= out", s.channels, settings.Channels)
	case s.out == nil:
		settings.FullScaleVolts, settings.Names, s.rateHz = s.Panel.FullScaleVolts, sources.WiredNames(s.Panel), format.RateHz
		settings.Assume(s.channels, format.RateHz)
		s.out, err = wire.NewTransmitter(settings, w)
	}
	return err
}

func (s *sender) send(ctx context.Context, b wave.Block) error {
	if s.began.IsZero() {
		s.began = time.Now()
	}
	for len(b.Volts) > 0 && ctx.Err() == nil {
		frames := min(len(b.Volts)/s.channels, int(math.Ceil(sliceS*s.rateHz)))
		slice := wave.Block{Start: b.Start, Volts: b.Volts[:frames*s.channels]}
		b.Start, b.Volts = b.Start+int64(frames), b.Volts[len(slice.Volts):]
		untilS := float64(b.Start) / s.rateHz
		if s.Speed > 0 {
			time.Sleep(time.Until(s.began.Add(time.Duration(untilS / s.Speed * float64(time.Second)))))
		}
		for ; s.more && s.event.TimeS-plate.ContactS < untilS; s.event, s.more = s.nextEvent() {
			if s.burstEndS = s.event.TimeS + plate.RecordingS; s.OnHit != nil {
				s.OnHit(s.event)
			}
		}
		if err := s.sendSlice(slice, b.Start, untilS); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (s *sender) sendSlice(slice wave.Block, next int64, untilS float64) error {
	switch {
	case !s.Bursts || untilS < s.burstEndS:
		return s.out.Send(slice)
	case s.burstEndS > 0:
		s.burstEndS = 0
		return s.out.EndBurst(slice.Start)
	case untilS >= s.beatS:
		s.beatS = untilS + heartbeatS
		return s.out.Heartbeat(next)
	}
	return nil
}
