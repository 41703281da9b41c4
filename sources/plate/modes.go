package plate

import (
	"math"

	"panelwatch/engine/panel"
)

// A carbon-fibre laminate.
const (
	youngPa       = 55e9
	shearPa       = 3.6e9 // transverse, with the shear correction factor
	poisson       = 0.3
	densityKGM3   = 1560
	dampingRatio  = 0.012
	supportLossHz = 70     // the decay rate that the supports add to every mode, in 1/s
	softeningPerC = 0.0016 // of stiffness
	piezoGainPerC = 0.0008
)

// The modal sum fades out towards topHz, or sooner on a plate so large that
// it would need more than about maxModes.
const (
	topHz    = 50e3
	maxModes = 2500
)

// frontMS is the speed, in m/s, that no flexural wave exceeds: the greatest
// group speed of a shear-deformable plate.
var frontMS = 1.09 * math.Sqrt(shearPa/densityKGM3)

// mode is one standing wave, sin(kx·x)·sin(ky·y).
type mode struct {
	kx, ky float64   // rad/m
	omega  float64   // rad/s at room temperature
	strain []float32 // at each sensor, for a unit amplitude
}

func (m mode) shape(at panel.Point) float64 {
	return math.Sin(m.kx*at.XMM/1000) * math.Sin(m.ky*at.YMM/1000)
}

func (p *Plate) areaM2() float64 { return p.Panel.WidthMM * p.Panel.HeightMM / 1e6 }

func (p *Plate) modalMassKG() float64 { return densityKGM3 * p.ThicknessMM / 1000 * p.areaM2() / 4 }

func (p *Plate) findModes() []mode {
	h := p.ThicknessMM / 1000
	bending := youngPa * h * h * h / (12 * (1 - poisson*poisson))
	skew := math.Pow(p.Anisotropy, 0.25)
	topK := math.Sqrt(4 * math.Pi * maxModes / p.areaM2())
	stepX, stepY := 1000*math.Pi/p.Panel.WidthMM, 1000*math.Pi/p.Panel.HeightMM
	var modes []mode
	for kx := stepX; kx < topK; kx += stepX {
		for ky := stepY; ky < topK; ky += stepY {
			k2, skewed2 := kx*kx+ky*ky, skew*skew*kx*kx+ky*ky/(skew*skew)
			stiffness := bending * skewed2 * skewed2
			bent := 1 / (1 + stiffness/(shearPa*h*k2)) // the share of the deflection that is not shear
			m := mode{kx: kx, ky: ky, omega: math.Sqrt(stiffness * bent / (densityKGM3 * h))}
			reach := max(m.omega/(2*math.Pi*topHz), math.Sqrt(k2)/topK)
			if reach >= 1 {
				break
			}
			// A sharp end to the sum would ring ahead of the wavefront.
			fade := math.Pow(math.Cos(math.Pi/2*reach), 2)
			for _, s := range p.Panel.Sensors {
				m.strain = append(m.strain, float32(h/2*k2*bent*fade*m.shape(s.At())))
			}
			modes = append(modes, m)
		}
	}
	return modes
}

func decayHz(omega float64) float64 { return supportLossHz + dampingRatio*omega }

func speedScale(h Hit) float64 { return math.Exp(-softeningPerC * h.WarmerC / 2) }
