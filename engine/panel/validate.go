package panel

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// The bounds catch a size given in metres or a delay in nanoseconds.
const (
	minSideMM  = 10
	maxSideMM  = 100_000
	maxDelayUS = 1000
	maxScale   = 1e9 // of a gain or a range, either way
)

// Validate reports the first thing that makes the panel unusable.
func (p *Panel) Validate() error {
	limits := p.Limits
	switch {
	case !(min(p.WidthMM, p.HeightMM) >= minSideMM && max(p.WidthMM, p.HeightMM) <= maxSideMM):
		return fmt.Errorf("the plate is %g×%g mm; give width_mm and height_mm in millimetres, from %d to %d", p.WidthMM, p.HeightMM, minSideMM, maxSideMM)
	case !(p.FullScaleVolts >= 1/maxScale && p.FullScaleVolts <= maxScale):
		return fmt.Errorf("full_scale_volts is %g; give the converter's input range, such as 10 for ±10 V", p.FullScaleVolts)
	case p.RateHz < 0:
		return errors.New("rate_hz is negative; give samples a second, or leave it out")
	case min(limits.WarningJ, limits.DangerJ, limits.DangerN) < 0:
		return errors.New("a limit is negative; give it above 0, or leave it out")
	case limits.DangerJ > 0 && limits.WarningJ >= limits.DangerJ:
		return fmt.Errorf("warning_j (%g) is not below danger_j (%g); correct one", limits.WarningJ, limits.DangerJ)
	case len(p.Sensors) < MinSensors || len(p.Sensors) > MaxSensors:
		return fmt.Errorf("%d sensors are listed; list %d to %d, each under a line [[sensors]]", len(p.Sensors), MinSensors, MaxSensors)
	}
	for i, sensor := range p.Sensors {
		if err := p.validateSensor(sensor, p.Sensors[:i]); err != nil {
			return fmt.Errorf("sensor %d (%.40q) %w", i+1, sensor.Name, err)
		}
	}
	return nil
}

func (p *Panel) validateSensor(s Sensor, earlier []Sensor) error {
	number, notNumber := strconv.Atoi(s.Channel)
	switch {
	case s.Name == "" || strings.ContainsFunc(s.Name, func(r rune) bool { return !unicode.IsGraphic(r) }):
		return errors.New("needs a name of printable characters, such as S1")
	case !p.Contains(s.At()):
		return fmt.Errorf("at %g, %g mm is off the %g×%g mm plate; measure from its lower left corner", s.XMM, s.YMM, p.WidthMM, p.HeightMM)
	case notNumber == nil && number < 1:
		return fmt.Errorf("has channel %d; count channels from 1", number)
	case s.Gain < 0:
		return errors.New("has a negative gain; for reversed leads write polarity = -1")
	case s.Gain != 0 && (s.Gain < 1/maxScale || s.Gain > maxScale):
		return fmt.Errorf("has gain %g; give it as a plain factor, such as 100 for 40 dB", s.Gain)
	case s.Polarity < -1 || s.Polarity > 1:
		return fmt.Errorf("has polarity %d; write 1, or -1 for reversed leads", s.Polarity)
	case math.Abs(s.DelayUS) > maxDelayUS:
		return fmt.Errorf("has delay_us %g; give it in microseconds, up to %d", s.DelayUS, maxDelayUS)
	}
	for _, other := range earlier {
		switch {
		case strings.EqualFold(s.Name, other.Name):
			return errors.New("has the name of an earlier sensor; give each its own")
		case s.At() == other.At():
			return fmt.Errorf("is at the same place as %s; correct x_mm or y_mm", other.Name)
		case s.Channel != "" && strings.EqualFold(s.Channel, other.Channel):
			return fmt.Errorf("is on the same channel as %s; give each its own", other.Name)
		}
	}
	return nil
}
