package panel

import (
	"fmt"
	"math"
)

// Layout returns a panel with its sensors spaced round a rectangle 15% in from the edges.
func Layout(widthMM, heightMM float64, sensors int) *Panel {
	p := &Panel{Name: "panel", WidthMM: widthMM, HeightMM: heightMM, FullScaleVolts: 10}
	for i := range sensors {
		sin, cos := math.Sincos(2*math.Pi*float64(i)/float64(sensors) + 1.25*math.Pi)
		if sensors%4 == 2 { // two rows, with a sensor at each corner
			half := sensors / 2
			sin, cos = float64(2*(i/half)-1), 2*float64(i%half)/float64(half-1)-1
		}
		reach := 0.35 / max(math.Abs(sin), math.Abs(cos))
		p.Sensors = append(p.Sensors, Sensor{
			Name: fmt.Sprintf("S%d", i+1),
			XMM:  math.Round(widthMM * (0.5 + reach*cos)),
			YMM:  math.Round(heightMM * (0.5 + reach*sin)),
		})
	}
	return p
}

// Template returns a panel.toml with the panel's size and sensors, and every
// other key commented out.
func (p *Panel) Template() []byte {
	text := fmt.Appendf(nil, templateTop, Version, p.Name, p.WidthMM, p.HeightMM, p.FullScaleVolts)
	for i, sensor := range p.Sensors {
		text = fmt.Appendf(text, "\n[[sensors]]\nname = %q\nx_mm = %g\ny_mm = %g\n", sensor.Name, sensor.XMM, sensor.YMM)
		if i == 0 {
			text = append(text, templateSensor...)
		}
	}
	return text
}

const templateTop = `# One panel and its sensors. Lengths are in millimetres from the lower left
# corner, with x to the right and y up. Remove a # to use the key behind it.
version = %d
name = %q
width_mm = %g
height_mm = %g

# The converter's input range: 10 means -10 V to +10 V.
full_scale_volts = %g

# Samples a second, for sources that do not state their own.
# rate_hz = 200000

# For reports, so that an inspector finds the place.
# aircraft = "registration"
# part = "left flap, upper skin"
# face = "outer face, seen from above"
# origin = "x from the inboard edge, y from the trailing edge"

# The least blows that count as Warning and Danger. Take them from the part's
# damage tolerance data: the figures here only show the form.
[limits]
# warning_j = 2
# danger_j = 6
# danger_force_n = 4500

# Measure each sensor's centre to a millimetre. List them in the order of the
# source's channels, or give each its channel.`

const templateSensor = `# channel = 1    # the source's name for it, in quotes, or its number from 1
# gain = 1       # its amplifier's gain, which is divided out
# polarity = 1   # -1 if its leads are reversed
# delay_us = 0   # how late a multiplexed converter samples it
`
