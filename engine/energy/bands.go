package energy

import "math"

const (
	bandCount = 12
	kneeBin   = 4.0 // bands are evenly spaced in log(bin + kneeBin)
)

// bands holds a value for each band, lowest first.
type bands [bandCount]float64

// fine holds a power for each bin.
type fine [bins]float64

var (
	bandStep = math.Log(1+bins/kneeBin) / bandCount
	// bandOf is each bin's place among the bands. It is shared between the two nearest.
	bandOf = func() (place fine) {
		for bin := range place {
			place[bin] = math.Log(1+float64(bin)/kneeBin) / bandStep
		}
		return place
	}()
)

// topBin returns where a band ends.
func topBin(band int) float64 { return kneeBin * math.Expm1(float64(band+1)*bandStep) }

func (f *fine) amplitudes() (b bands) {
	for bin, power := range f {
		band := int(bandOf[bin])
		share := bandOf[bin] - float64(band)
		b[band] += (1 - share) * power
		if band+1 < bandCount {
			b[band+1] += share * power
		}
	}
	for band, power := range b {
		b[band] = math.Sqrt(power)
	}
	return b
}

func (b *bands) add(scale float64, other bands) {
	for band, v := range other {
		b[band] += scale * v
	}
}

func uniform(v float64) (b bands) {
	for band := range b {
		b[band] = v
	}
	return b
}

// sum adds up the sensors in use; nil means all. Amplitudes, rather than
// powers, keep a sensor beside the hit from drowning the rest.
func sum(sensors []bands, use []bool) (total bands) {
	for sensor, b := range sensors {
		if use == nil || use[sensor] {
			total.add(1, b)
		}
	}
	return total
}

func logOf(b bands) bands {
	for band, v := range b {
		b[band] = math.Log(v + tiny)
	}
	return b
}

const tiny = 1e-100
