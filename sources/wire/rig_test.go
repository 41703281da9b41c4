package wire

import (
	"bytes"
	"fmt"
	"math"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"panelwatch/engine/wave"
	"panelwatch/sources/wire/wiretest"
)

const (
	channels = wiretest.Channels
	rateHz   = wiretest.RateHz
)

var (
	device = netip.MustParseAddrPort("192.0.2.1:4000")
	other  = netip.MustParseAddrPort("192.0.2.2:4000")
)

func parse(query string, link Link) (Settings, error) {
	values, _ := url.ParseQuery(query)
	options := map[string]string{}
	for key := range values {
		options[key] = values.Get(key)
	}
	s, err := Parse(options, link)
	s.Origin, s.FullScaleVolts = "test", wiretest.FullScaleVolts
	s.Assume(channels, rateHz)
	return s, err
}

func settings(t testing.TB, query string, link Link) Settings {
	t.Helper()
	s, err := parse(query, link)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// packets collects what a transmitter writes.
type packets [][]byte

func (p *packets) Write(data []byte) (int, error) {
	*p = append(*p, bytes.Clone(data))
	return len(data), nil
}

func transmitter(t testing.TB, query string) (*Transmitter, *packets) {
	t.Helper()
	sent := &packets{}
	out, err := NewTransmitter(settings(t, query, Datagrams), sent)
	if err != nil {
		t.Fatal(err)
	}
	return out, sent
}

// packetFrames is how many frames encode puts in a packet.
const packetFrames = 10

func encode(t testing.TB, query string, volts []float32) packets {
	out, sent := transmitter(t, query)
	sendAll(out, 0, volts)
	return *sent
}

func sendAll(out *Transmitter, start int64, volts []float32) {
	for block := range slices.Chunk(volts, packetFrames*out.frame) {
		_ = out.Send(wave.Block{Start: start, Volts: block})
		start += packetFrames
	}
}

// rig is a receiver on a clock that the test moves.
type rig struct {
	*Receiver
	wiretest.Sink
	t   testing.TB
	now time.Time
	err error
}

func newRig(t testing.TB, query string, link Link) *rig {
	r := &rig{t: t, now: time.Unix(1e9, 0)}
	r.Receiver, r.err = NewReceiver(settings(t, query, link), &r.Sink, r.now)
	return r
}

func (r *rig) tick(d time.Duration) {
	r.now = r.now.Add(d)
	r.err = r.Tick(r.now)
}

func (r *rig) wait(d time.Duration) {
	for ; d > 0; d -= 25 * time.Millisecond {
		r.tick(25 * time.Millisecond)
	}
}

// feed gives packets from the device, at the pace of encode's.
func (r *rig) feed(packets ...[]byte) { r.feedFrom(device, packets...) }

func (r *rig) feedFrom(from netip.AddrPort, packets ...[]byte) {
	for _, packet := range packets {
		r.Receive(packet, from)
		r.tick(packetFrames * time.Second / rateHz)
	}
}

func (r *rig) close() wiretest.Heard {
	r.t.Helper()
	if err := r.Close(); err != nil {
		r.t.Fatal(err)
	}
	return r.Heard()
}

func wantVolts(t testing.TB, got, want []float32, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d frames, want %d", len(got)/channels, len(want)/channels)
	}
	for i := range got {
		if math.Abs(float64(got[i]-want[i])) > tolerance {
			t.Fatalf("frame %d, channel %d is %g V, want %g V", i/channels, i%channels+1, got[i], want[i])
		}
	}
}

// wantOnClock checks that each run holds what was sent at that time, and how many frames never came.
func wantOnClock(t testing.TB, heard wiretest.Heard, sent []float32, missing int) {
	t.Helper()
	for _, run := range heard.Runs {
		if from := int(run.Start) * channels; from+len(run.Volts) > len(sent) {
			t.Fatalf("a run of %d frames at %d goes past the end", len(run.Volts)/channels, run.Start)
		}
		wantVolts(t, run.Volts, sent[int(run.Start)*channels:][:len(run.Volts)], 1e-5)
	}
	if got := (len(sent) - len(heard.Volts())) / channels; got != missing || heard.Link().LostFrames != int64(missing) {
		t.Fatalf("%d frames are missing and %d are counted as lost, want %d", got, heard.Link().LostFrames, missing)
	}
}

func wantText(t testing.TB, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); !strings.Contains(text, want) || want == "" && text != "" {
		t.Fatalf("got %q, want %q", text, want)
	}
}
