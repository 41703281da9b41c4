//go:build unix

package e2e

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/viterin/vek/vek32"

	"panelwatch/engine/detect"
	"panelwatch/engine/impact"
	"panelwatch/engine/model"
	"panelwatch/engine/panel"
	"panelwatch/engine/parallel"
	"panelwatch/engine/wave"
	"panelwatch/internal/expect"
	"panelwatch/sources/live"
	"panelwatch/sources/plate"
	"panelwatch/sources/wire"
	"panelwatch/sources/wire/wiretest"
)

// rig is a simulated panel with its model, and its samples worked out beforehand.
type rig struct {
	*plate.Plate
	modelPath string
	quiet     []float32                     // played in a loop
	rings     map[impact.Class][2][]float32 // at two places too far apart for a rebound
}

var flap = sync.OnceValue(func() *rig { return newRig(6, 50e3) })

func newRig(sensors int, rateHz float64) *rig {
	ctx, p := context.Background(), panel.Layout(300, 200, sensors)
	p.Name = "Left flap"
	config := plate.Config{Panel: p, RateHz: rateHz, PeakVolts: 2, Seed: 1}
	r := &rig{Plate: plate.New(config), modelPath: filepath.Join(shared, fmt.Sprintf("%d-%.0f.model", sensors, rateHz)), rings: map[impact.Class][2][]float32{}}

	drops := plate.Campaign(plate.Grid(p, 5, 3), 1, plate.Graded()...)
	recordings := parallel.Map(ctx, drops, r.Record)
	trigger := detect.Learn(p, recordings)
	var references []impact.Reference
	for i, recording := range recordings {
		references = append(references, impact.Reference{Label: drops[i].Label(), Capture: detect.Strongest(detect.Captures(p, trigger, recording))})
	}
	m, _, err := model.Train(ctx, p, trigger, references, model.Options{})
	if err == nil {
		err = m.Save(r.modelPath)
	}
	if err != nil {
		panic(err)
	}

	r.quiet = render(plate.Stream{Plate: r.Plate, LengthS: 0.5})
	config.NoiseVolts = 1e-9
	for _, hit := range plate.Graded() {
		hit.HeightMM *= map[impact.Class]float64{impact.Safe: 0.4, impact.Warning: 1, impact.Danger: 1.5}[hit.Class] // well clear of the limits
		var rings [2][]float32
		for i, place := range []panel.Point{{XMM: 112, YMM: 100}, {XMM: 187, YMM: 100}} {
			hit.At = place
			rings[i] = render(plate.Stream{Plate: plate.New(config), LengthS: 0.25, Events: plate.Spaced([]plate.Hit{hit}, 0, 0)})
		}
		r.rings[hit.Class] = rings
	}
	return r
}

// tape is a sink that keeps its samples.
type tape struct{ volts []float32 }

func (*tape) Begin(wave.Format) error { return nil }
func (t *tape) Samples(b wave.Block)  { t.volts = append(t.volts, b.Volts...) }
func (*tape) Break()                  {}
func (*tape) Link(wave.Link)          {}

func render(stream plate.Stream) []float32 {
	var t tape
	_ = stream.Run(context.Background(), &t) // fails only when cancelled
	return t.volts
}

// device sends a rig's samples as RTP in real time, while it is plugged in.
type device struct {
	*rig
	url  string
	link io.WriteCloser

	mu      sync.Mutex
	plugged bool
	lossy   bool        // one packet in five goes missing
	dead    int         // a sensor, from 1, whose lead is off
	ringing [][]float32 // what is left of each hit
	struck  int
	packets int
	sent    []time.Time // when each block left, from the first
}

const blockTime = 2 * time.Millisecond

func newDevice(t testing.TB, r *rig) *device {
	d := &device{rig: r, url: fmt.Sprintf("udp://%s?format=rtp&channels=%d&rate=%.0f", wiretest.FreeUDP(t), len(r.Panel.Sensors), r.RateHz)}
	address := expect.Must(live.ParseAddress(d.url))
	settings := expect.Must(address.Settings())
	settings.FullScaleVolts = d.Panel.FullScaleVolts
	d.link = expect.Must(address.Dial(nil))
	transmitter := expect.Must(wire.NewTransmitter(settings, d))
	var sender sync.WaitGroup
	sender.Go(func() {
		block := wave.Block{Volts: make([]float32, d.blockFrames()*int64(len(d.Panel.Sensors)))}
		for due := time.Now(); t.Context().Err() == nil; due = due.Add(blockTime) {
			time.Sleep(time.Until(due))
			if d.fill(&block) {
				if err := transmitter.Send(block); err != nil {
					t.Error(err)
				}
			}
		}
	})
	t.Cleanup(func() {
		sender.Wait()
		expect.NoError(t, d.link.Close())
	})
	return d
}

// Write sends one packet, unless it is lost on the way.
func (d *device) Write(packet []byte) (int, error) {
	var lost bool
	if d.set(func() { d.packets, lost = d.packets+1, d.lossy && d.packets%5 == 0 }); lost {
		return len(packet), nil
	}
	return d.link.Write(packet)
}

func (d *device) blockFrames() int64 { return int64(d.RateHz * blockTime.Seconds()) }

// fill makes the next block, and reports whether to send it. The clock starts when the device is first plugged in.
func (d *device) fill(b *wave.Block) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.plugged && d.sent == nil {
		return false
	}
	index := len(d.sent)
	d.sent, b.Start = append(d.sent, time.Now()), int64(index)*d.blockFrames()
	copy(b.Volts, d.quiet[index*len(b.Volts)%len(d.quiet):])
	for i, ring := range d.ringing {
		vek32.Add_Inplace(b.Volts, ring[:len(b.Volts)])
		d.ringing[i] = ring[len(b.Volts):]
	}
	d.ringing = slices.DeleteFunc(d.ringing, func(ring []float32) bool { return len(ring) < len(b.Volts) })
	for i := d.dead - 1; d.dead > 0 && i < len(b.Volts); i += len(d.Panel.Sensors) {
		b.Volts[i] = 0
	}
	return d.plugged
}

func (d *device) set(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
}

func (d *device) plugIn() { d.set(func() { d.plugged = true }) }
func (d *device) unplug() { d.set(func() { d.plugged = false }) }

// strike drops a mass once the panel is still.
func (d *device) strike(class impact.Class) {
	for still := false; !still; time.Sleep(blockTime) {
		d.set(func() { still = len(d.ringing) == 0 })
	}
	d.strikeNow(class)
}

func (d *device) strikeNow(class impact.Class) {
	d.set(func() { d.ringing, d.struck = append(d.ringing, d.rings[class][d.struck%2]), d.struck+1 })
}
