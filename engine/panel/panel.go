// Package panel describes the monitored plate and its sensors, as set out in
// panel.toml. The origin is the plate's lower left corner.
package panel

// The number of sensors that a panel may have.
const (
	MinSensors = 3
	MaxSensors = 32
)

// Version is the latest layout of panel.toml.
const Version = 1

// Panel is the content of a panel.toml.
type Panel struct {
	Version        int      `toml:"version,omitempty" json:"version,omitempty"` // of the file's layout; 0 means 1
	Name           string   `toml:"name" json:"name"`
	WidthMM        float64  `toml:"width_mm" json:"width_mm"`
	HeightMM       float64  `toml:"height_mm" json:"height_mm"`
	FullScaleVolts float64  `toml:"full_scale_volts" json:"full_scale_volts"`   // integer samples are fractions of this
	RateHz         float64  `toml:"rate_hz,omitempty" json:"rate_hz,omitempty"` // for sources that state none
	Aircraft       string   `toml:"aircraft,omitempty" json:"aircraft,omitempty"`
	Part           string   `toml:"part,omitempty" json:"part,omitempty"`
	Face           string   `toml:"face,omitempty" json:"face,omitempty"`     // the side that the map shows
	Origin         string   `toml:"origin,omitempty" json:"origin,omitempty"` // the edges that x and y are measured from
	Limits         Limits   `toml:"limits,omitempty" json:"limits,omitzero"`
	Sensors        []Sensor `toml:"sensors" json:"sensors"`
}

// Limits are the least blows that count as Warning and Danger. Zero means not set.
type Limits struct {
	WarningJ float64 `toml:"warning_j,omitempty" json:"warning_j,omitempty"`
	DangerJ  float64 `toml:"danger_j,omitempty" json:"danger_j,omitempty"`
	DangerN  float64 `toml:"danger_force_n,omitempty" json:"danger_force_n,omitempty"` // peak force, such as the delamination threshold
}

// Sensor is one piezo and the channel that it is wired to.
type Sensor struct {
	Name     string  `toml:"name" json:"name"`
	XMM      float64 `toml:"x_mm" json:"x_mm"`
	YMM      float64 `toml:"y_mm" json:"y_mm"`
	Channel  string  `toml:"channel,omitempty" json:"channel,omitempty"`   // the source's name for it, or its number from 1; empty for the same order as the sensors
	Gain     float64 `toml:"gain,omitempty" json:"gain,omitempty"`         // amplifier gain, divided out; 0 means 1
	Polarity int     `toml:"polarity,omitempty" json:"polarity,omitempty"` // -1 for reversed leads; 0 means +1
	DelayUS  float64 `toml:"delay_us,omitempty" json:"delay_us,omitempty"` // how long after the frame's time this channel is sampled
}

// At returns the sensor's position.
func (s Sensor) At() Point { return Point{s.XMM, s.YMM} }

// Nearest returns the point on the plate that is nearest to one that may lie beyond it.
func (p *Panel) Nearest(at Point) Point {
	return Point{min(max(at.XMM, 0), p.WidthMM), min(max(at.YMM, 0), p.HeightMM)}
}

// Contains reports whether a point lies on the plate.
func (p *Panel) Contains(at Point) bool {
	return at.XMM >= 0 && at.XMM <= p.WidthMM && at.YMM >= 0 && at.YMM <= p.HeightMM
}
