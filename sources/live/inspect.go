package live

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"net/netip"
	"slices"
	"strings"
	"time"

	"panelwatch/engine/wave"
	"panelwatch/sources/wire"
)

const (
	// A format is guessed from the first moments, or from so many bytes if they come sooner.
	sampleFor   = 700 * time.Millisecond
	sampleBytes = 256 << 10

	// More than these would not be read.
	maxNotes   = 20
	maxSenders = 8
)

// Findings is what arrived on a link. Values are as the device sent them, with integers as fractions of full scale.
type Findings struct {
	Format         string   `json:"format"`
	Channels       int      `json:"channels"`
	Names          []string `json:"names"`
	Samples        int64    `json:"samples"`
	RateHz         *float64 `json:"rate_hz"`          // as the URL or the stream states it
	MeasuredRateHz *float64 `json:"measured_rate_hz"` // against this machine's clock

	Min []float32 `json:"min"`
	Max []float32 `json:"max"`

	Bytes       int64    `json:"bytes"`
	Packets     int64    `json:"packets"`
	LostPackets int64    `json:"lost_packets"`
	LostFrames  int64    `json:"lost_frames"`
	Senders     []string `json:"senders,omitempty"`
	Notes       []string `json:"notes"`
	Suggested   string   `json:"suggested_url,omitempty"` // if the URL given lacks something, or seems wrong
}

// Inspect listens for a while, or until ctx or standard input ends. Options
// that the address lacks are guessed. It fails only if the link cannot be opened.
func Inspect(ctx context.Context, a *Address, duration time.Duration) (*Findings, error) {
	if a.Options["format"] != "" {
		if _, err := a.Settings(); err != nil {
			return nil, err
		}
	}
	if duration > 0 {
		var stop func()
		ctx, stop = context.WithTimeout(ctx, duration)
		defer stop()
	}
	in := &inspector{address: a}
	err := (&Source{Address: a}).listen(ctx, func() (listener, error) { return in, nil })
	if err != nil && !errors.Is(err, ctx.Err()) {
		return nil, err
	}
	in.finish()
	return &in.Findings, nil
}

// inspector is the listener of a link, and the sink of its own receiver.
type inspector struct {
	Findings
	address *Address

	first    time.Time
	sample   [][]byte
	from     []netip.AddrPort
	guess    map[string]string
	decided  bool
	receiver *wire.Receiver // nil if nothing can be made of the bytes

	link        wave.Link
	clock       int64 // the frame after the latest
	early, late struct {
		at    time.Time
		clock int64
	}
}

func (in *inspector) note(text string) {
	if text != "" && !slices.Contains(in.Notes, text) && len(in.Notes) < maxNotes {
		in.Notes = append(in.Notes, text)
	}
}

func (in *inspector) Plug()               {}
func (in *inspector) Unplug(cause string) { in.note(cause) }

func (in *inspector) Receive(data []byte, from netip.AddrPort) {
	if len(data) == 0 {
		return
	}
	if in.Bytes == 0 {
		in.first = time.Now()
	}
	if in.Bytes += int64(len(data)); from.IsValid() && !slices.Contains(in.from, from) && len(in.from) < maxSenders {
		in.from = append(in.from, from)
	}
	switch {
	case in.receiver != nil:
		in.receiver.Receive(data, from)
	case !in.decided && (!from.IsValid() || from == in.from[0]):
		in.sample = append(in.sample, bytes.Clone(data))
	}
}

func (in *inspector) Tick(now time.Time) error {
	if !in.decided && in.Bytes > 0 && (in.Bytes > sampleBytes || now.Sub(in.first) > sampleFor) {
		in.decide()
	}
	if in.receiver == nil {
		return nil
	}
	_ = in.receiver.Tick(now) // Close returns the same error
	if in.clock > in.late.clock {
		if in.late.at, in.late.clock = now, in.clock; in.early.at.IsZero() {
			in.early = in.late
		}
	}
	return nil
}

// decide starts decoding: as the URL says where it says anything, and otherwise as seems best.
func (in *inspector) decide() {
	in.decided, in.guess = true, wire.Guess(in.sample, in.address.Link)
	a := *in.address
	a.Options = map[string]string{}
	if format := in.address.Options["format"]; format == "" || strings.EqualFold(format, in.guess["format"]) {
		maps.Copy(a.Options, in.guess)
	}
	if maps.Copy(a.Options, in.address.Options); a.Options["sample"] != "" && in.address.Options["scale"] == "" {
		delete(a.Options, "scale")
	}
	if bytes.HasPrefix(in.sample[0], []byte("RIFF")) || bytes.HasPrefix(in.sample[0], []byte("RF64")) {
		a.Options, in.guess = map[string]string{"format": "pcm"}, nil // its header says the rest
	}
	settings, err := a.Settings()
	if err != nil || a.Options["format"] == "" {
		return
	}
	if in.Format = settings.Format(); settings.Sample.Bits == 0 {
		settings.FullScaleVolts = math.MaxInt32 // text in volts, and no panel to say how many
	}
	settings.Assume(1, 0)
	if in.receiver, err = wire.NewReceiver(settings, in, time.Now()); err != nil {
		in.note(err.Error())
	}
	for _, data := range in.sample {
		in.receiver.Receive(data, cmp.Or(in.from...))
	}
}

func (in *inspector) Begin(format wave.Format) error {
	if in.Channels, in.Names = format.Channels, format.Names; format.RateHz > 0 {
		in.RateHz = &format.RateHz
	}
	return nil
}

func (in *inspector) Samples(b wave.Block) {
	if in.Min == nil {
		in.Min, in.Max = slices.Clone(b.Volts[:in.Channels]), slices.Clone(b.Volts[:in.Channels])
	}
	for frame := range slices.Chunk(b.Volts, in.Channels) {
		for c, v := range frame {
			in.Min[c], in.Max[c] = min(in.Min[c], v), max(in.Max[c], v)
		}
	}
	frames := int64(len(b.Volts) / in.Channels)
	in.Findings.Samples, in.clock = in.Findings.Samples+frames, b.Start+frames
}

func (in *inspector) Break() {}

func (in *inspector) Link(link wave.Link) {
	if in.link = link; link.State == wave.NoData && in.Findings.Samples+link.Packets > 0 {
		in.note(link.Cause)
	}
	in.note(link.Fault)
}

func (in *inspector) finish() {
	in.Notes = append([]string{}, in.Notes...)
	if in.Bytes == 0 {
		in.note(wire.Silence(in.address.Link))
		return
	}
	if !in.decided {
		in.decide()
	}
	for _, from := range in.from {
		in.Senders = append(in.Senders, from.String())
	}
	if in.receiver != nil {
		if err := in.receiver.Close(); err != nil {
			in.note(strings.TrimPrefix(err.Error(), in.address.URL+": "))
		}
	}
	in.Packets, in.LostPackets, in.LostFrames = in.link.Packets, in.link.LostPackets, in.link.LostFrames
	if seconds := in.late.at.Sub(in.early.at).Seconds(); seconds > 0.5 && in.address.Link != wire.Pipe && in.Format != "framed" {
		in.MeasuredRateHz = new(float64(in.late.clock-in.early.clock) / seconds)
	}
	in.judge()
	in.suggest()
}
