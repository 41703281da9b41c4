package plate

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"sync"
)

// background is what the sensors give when nothing strikes the plate.
type background struct {
	random     *rand.Rand
	noiseVolts float32
	offsets    []float32 // one a sensor
	tones      []tone
}

type tone struct {
	phasor, turn complex128
	pickup       []complex64 // each sensor's amplitude and phase
}

// gaussian is drawn once: fresh numbers would cost more than all the rest of a fast stream.
var gaussian = sync.OnceValue(func() []float32 {
	random := rand.New(rand.NewPCG(3, 3))
	table := make([]float32, 1<<16)
	for i := range table {
		table[i] = float32(random.NormFloat64())
	}
	return table
})

func (p *Plate) newBackground(random *rand.Rand) *background {
	b := &background{random: random, noiseVolts: float32(p.NoiseVolts)}
	rig := rand.New(rand.NewPCG(p.Seed, 4))
	for range p.Panel.Sensors {
		b.offsets = append(b.offsets, float32(p.OffsetVolts*(2*rig.Float64()-1)))
	}
	for _, t := range []struct{ hz, volts, spreadRad float64 }{
		{50, p.HumVolts * 0.85, 0}, {150, p.HumVolts * 0.15, 0},
		{83, p.VibrationVolts * 0.5, 2 * math.Pi}, {197, p.VibrationVolts * 0.3, 2 * math.Pi}, {371, p.VibrationVolts * 0.2, 2 * math.Pi},
	} {
		if t.volts == 0 {
			continue
		}
		next := tone{phasor: cmplx.Rect(1, 2*math.Pi*random.Float64()), turn: cmplx.Rect(1, 2*math.Pi*t.hz/p.RateHz)}
		for range p.Panel.Sensors {
			next.pickup = append(next.pickup, complex64(cmplx.Rect(t.volts*(0.5+rig.Float64()/2), t.spreadRad*rig.Float64())))
		}
		b.tones = append(b.tones, next)
	}
	return b
}

// fill overwrites interleaved volts with the next frames.
func (b *background) fill(volts []float32) {
	table, channels := gaussian(), len(b.offsets)
	for ; len(volts) > 0; volts = volts[channels:] {
		frame := volts[:channels]
		noise := table[b.random.Uint32N(uint32(len(table)-channels)):][:channels]
		for s, offset := range b.offsets {
			frame[s] = offset + b.noiseVolts*noise[s]
		}
		for i := range b.tones {
			t := &b.tones[i]
			t.phasor *= t.turn
			cos, sin := float32(real(t.phasor)), float32(imag(t.phasor))
			for s, pickup := range t.pickup {
				frame[s] += cos*real(pickup) - sin*imag(pickup)
			}
		}
	}
}
