package files

import (
	"cmp"
	"math"
	"slices"

	"github.com/viterin/vek/vek32"
)

// event is records that overlap in time, and the frames of them that are played.
type event struct {
	records    []record // by start
	start, end int64
}

// gatherEvents puts records on one time base. Each channel triggers by itself,
// so they start apart; an event is cut to the time that all of them cover, as
// far as that leaves half the first one's pre-trigger.
func gatherEvents(records []record) (events []event) {
	slices.SortFunc(records, func(a, b record) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.lateFrames, b.lateFrames), cmp.Compare(a.id, b.id))
	})
	for len(records) > 0 {
		end, n := records[0].end(), 1
		for ; n < len(records) && records[n].start <= end+1; n++ { // pages of a continuous recording abut, to within rounding
			end = max(end, records[n].end())
		}
		// The event's frames are those of the last record to start, so each other is within half a frame of it.
		last, end := records[n-1], records[n-1].end()
		for i := range records[:n] {
			records[i].start += int64(math.Round(float64(records[i].lateFrames - last.lateFrames)))
			end = max(end, records[i].end())
		}
		trim := min(last.start-records[0].start, int64(records[0].pretrigger/2))
		events, records = append(events, event{records[:n], records[0].start + trim, end - trim}), records[n:]
	}
	return events
}

// playEvents emits the channels of these numbers in each event, with the first event at frame zero.
func playEvents(events []event, numbers []int32, emit func(Block) error, load func(record, []float32) error) error {
	channels := len(numbers)
	step := int64(blockSamples / channels)
	values, tracks := make([]float32, step*int64(channels)), make([]track, channels)
	for _, e := range events {
		for c := range tracks {
			tracks[c] = track{waiting: tracks[c].waiting[:0], volts: tracks[c].volts[:0]}
		}
		for _, r := range e.records {
			t := &tracks[slices.Index(numbers, r.channel)]
			t.waiting = append(t.waiting, r)
		}
		for start := e.start; start < e.end; start += step {
			block := values[:min(step, e.end-start)*int64(channels)]
			for c := range tracks {
				if err := tracks[c].fill(block[c:], channels, start, load); err != nil {
					return err
				}
			}
			if err := emit(Block{start - events[0].start, block}); err != nil {
				return err
			}
		}
	}
	return nil
}

// track is one channel's course through an event.
type track struct {
	waiting []record
	next    int
	record            // the one in play
	volts   []float32 // its samples; empty if the channel has none in this event
	offset  float32
}

// fill writes the frames from start on, a stride apart.
func (t *track) fill(dst []float32, stride int, start int64, load func(record, []float32) error) error {
	for i, frame := 0, start; i < len(dst); i, frame = i+stride, frame+1 {
		for t.next < len(t.waiting) && (t.next == 0 || t.waiting[t.next].start <= frame) {
			t.record, t.next = t.waiting[t.next], t.next+1
			t.volts = slices.Grow(t.volts[:0], int(t.samples))[:t.samples]
			if err := load(t.record, t.volts); err != nil {
				return err
			}
			t.offset = vek32.Mean(t.volts)
		}
		if at := frame - t.start; uint64(at) < uint64(len(t.volts)) {
			dst[i] = t.volts[at]
		} else {
			dst[i] = t.padding(at)
		}
	}
	return nil
}

// padding stands in for samples outside the record. Before it, that is its own
// early noise, mirrored: a flat line would make the start of the noise look
// like an arrival. After it, the last value fades, so that there is no step.
func (t *track) padding(at int64) float32 {
	const fadeFrames = 64
	length := int64(len(t.volts))
	switch {
	case length == 0:
		return 0
	case at >= length:
		return t.offset + (t.volts[length-1]-t.offset)*float32(math.Exp(-min(float64(at-length)/fadeFrames, 40)))
	}
	quiet := max(int64(t.pretrigger/4), 1)
	if at = (-at - 1) % (2 * quiet); at >= quiet {
		at = 2*quiet - 1 - at
	}
	return t.volts[at]
}
