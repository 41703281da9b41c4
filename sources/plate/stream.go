package plate

import (
	"context"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"panelwatch/engine/wave"
)

// Event is a hit whose tip touches at a time on the sample clock.
type Event struct {
	TimeS float64
	Hit
}

// Spaced returns the hits as events everyS apart, the first at firstS.
func Spaced(hits []Hit, firstS, everyS float64) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for i, h := range hits {
			if !yield(Event{firstS + float64(i)*everyS, h}) {
				return
			}
		}
	}
}

// Stream is an unbroken recording of a rig. Hits may overlap. It is a sources.Source.
type Stream struct {
	Plate   *Plate
	Events  iter.Seq[Event] // in order of time; may be endless, or nil
	LengthS float64         // 0 runs until cancelled
	Paced   bool            // in real time, as a live source; otherwise flat out
}

const blockS = 0.01

// Run feeds the sink until the stream ends (nil) or ctx does.
func (s Stream) Run(ctx context.Context, sink wave.Sink) error {
	p, format := s.Plate, s.Plate.Format()
	format.Live = s.Paced
	if err := sink.Begin(format); err != nil {
		return err
	}
	defer sink.Break()
	if s.Events == nil {
		s.Events = Spaced(nil, 0, 0)
	}
	nextEvent, stop := iter.Pull(s.Events)
	defer stop()
	event, more := nextEvent()

	end, blockFrames := int64(math.MaxInt64), int64(math.Ceil(blockS*p.RateHz))
	if s.LengthS > 0 {
		end = int64(math.Round(s.LengthS * p.RateHz))
	}
	quiet := p.newBackground(rand.New(rand.NewPCG(p.Seed, 5)))
	buffer := make([]float32, int(blockFrames)*format.Channels)
	var hits []ringing
	sampled := p.skew()
	leadS := sampled.leadFrames() / p.RateHz
	began := time.Now()
	for block, start := int64(0), int64(0); start < end; block, start = block+1, start+blockFrames {
		frames := min(blockFrames, end-start)
		untilS := float64(start+frames) / p.RateHz
		for ; more && event.TimeS-leadS < untilS; event, more = nextEvent() {
			hits = append(hits, p.ring(event.Hit, event.random(p.Seed), sampled, event.TimeS, ringS))
		}
		volts := buffer[:int(frames)*format.Channels]
		quiet.fill(volts)
		hits = slices.DeleteFunc(hits, func(r ringing) bool { return r.end() <= start })
		for _, r := range hits {
			r.addTo(volts, start)
		}
		p.clip(volts)
		if s.Paced {
			time.Sleep(time.Until(began.Add(time.Duration(untilS * float64(time.Second)))))
			if block%(1/blockS) == 0 {
				sink.Link(wave.Link{State: wave.Flowing, Packets: block + 1})
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		sink.Samples(wave.Block{Start: start, Volts: volts})
	}
	return nil
}

// ringing is a hit's response, placed on the sample clock.
type ringing struct {
	start int64
	volts [][]float32 // a row a sensor
}

// skew is how many frames late the converter samples each sensor.
type skew []float64

func (p *Plate) skew() (late skew) {
	for _, sensor := range p.Panel.Sensors {
		late = append(late, sensor.DelayUS*1e-6*p.RateHz)
	}
	return late
}

// leadFrames is how long before its time a hit can show, in the channel that is sampled last.
func (s skew) leadFrames() float64 { return math.Ceil(max(slices.Max(s), 0)) }

func (p *Plate) ring(h Hit, random *rand.Rand, sampled skew, contactS, lengthS float64) ringing {
	start, late := math.Modf(contactS * p.RateHz)
	lead, from := sampled.leadFrames(), slices.Clone(sampled)
	floats.AddConst(-lead, from)
	return ringing{int64(start - lead), p.response(h, random, late, from, int(lead+lengthS*p.RateHz)+2)}
}

func (r ringing) end() int64 { return r.start + int64(len(r.volts[0])) }

// addTo adds the hit to interleaved volts that begin at frame start.
func (r ringing) addTo(volts []float32, start int64) {
	channels := int64(len(r.volts))
	from, to := max(start, r.start), min(start+int64(len(volts))/channels, r.end())
	for s, row := range r.volts {
		for frame := from; frame < to; frame++ {
			volts[(frame-start)*channels+int64(s)] += row[frame-r.start]
		}
	}
}
