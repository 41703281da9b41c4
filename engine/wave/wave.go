// Package wave defines samples as they pass from a source to the engine:
// a stream of blocks, and the captures that the trigger cuts from it.
package wave

import "time"

// Format describes one recording or live stream, with a channel for each of
// the panel's sensors, in the panel's order.
type Format struct {
	Origin    string    // file name or URL, as the user gave it
	RateHz    float64   // frames a second
	Channels  int       // samples in a frame
	ClipVolts []float32 // magnitude at which each channel clips; nil or 0 where unknown
	Live      bool      // happening now, so impacts get a wall-clock time
	Names     []string  // the source's own names for its channels, until they are mapped to sensors; nil if it has none
	Capture   *Capture  // set if the recording is one hit that a trigger has already cut, as in a journal
}

// Block is a run of consecutive frames. Volts is interleaved, finite, and
// valid only during the call that passes it.
type Block struct {
	Start int64 // first frame on the sample clock; a jump forward is a gap
	Volts []float32
}

// Sink receives a source's output. Calls never overlap.
type Sink interface {
	// Begin starts a recording and restarts the sample clock at zero. A live
	// source calls it once: its clock runs on across gaps and reconnections.
	Begin(Format) error
	// Samples delivers the next block.
	Samples(Block)
	// Break says that no frame follows on from the last one, as at the end of
	// a file or burst or when a link falls silent.
	Break()
	// Link reports the state of a live source, at each change and about once a second.
	Link(Link)
}

// LinkState says whether a live source can be heard.
type LinkState string

// The states of a live source.
const (
	Waiting LinkState = "waiting" // nothing has arrived yet
	Flowing LinkState = "flowing" // samples or heartbeats are arriving
	NoData  LinkState = "no data" // silent or unplugged; the source keeps retrying
)

// Link is the health of a live source. Counts run from its start.
type Link struct {
	State       LinkState `json:"state"`
	Cause       string    `json:"cause,omitempty"` // why there is no data, with the remedy
	Fault       string    `json:"fault,omitempty"` // why the data that does arrive cannot be trusted
	Packets     int64     `json:"packets"`
	LostPackets int64     `json:"lost_packets"`
	LostFrames  int64     `json:"lost_frames"`
	Reconnects  int64     `json:"reconnects"`
}

// Recording is a short, unbroken file held whole, such as a reference hit.
type Recording struct {
	Format
	Volts []float32 // interleaved
}

// Span is the samples from From up to, but not including, To.
type Span struct{ From, To int }

// Capture is one hit: the unfiltered samples around a trigger, with each
// channel's offset and delay taken out. It is not changed once made.
type Capture struct {
	Origin     string
	RateHz     float64
	Start      int64       // the first sample, on the sample clock
	At         time.Time   // wall-clock time of the trigger; zero unless live
	Trigger    int         // index of the first sample over the trigger level
	Volts      [][]float32 // a row a sensor, all the same length
	Clipped    [][]Span    // a row a sensor: runs of samples at the converter's limit
	CutShort   bool        // ended early, by a gap, the end of the source or another hit
	InRingDown bool        // began while an earlier hit was still ringing
}

// Len returns the number of samples in each channel.
func (c *Capture) Len() int { return len(c.Volts[0]) }

// Bytes returns the memory that the samples take.
func (c *Capture) Bytes() int { return 4 * len(c.Volts) * c.Len() }

// TimeS returns the time on the sample clock of a (fractional) sample index.
func (c *Capture) TimeS(index float64) float64 { return (float64(c.Start) + index) / c.RateHz }

// IsClipped reports whether any channel clipped.
func (c *Capture) IsClipped() bool {
	for _, spans := range c.Clipped {
		if len(spans) > 0 {
			return true
		}
	}
	return false
}
