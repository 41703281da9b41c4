package sources

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/viterin/vek/vek32"

	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/sources/files"
	"panelwatch/sources/table"
)

// The sample rates at which a source can be analysed.
const (
	MinRateHz = 1e3
	MaxRateHz = 1e8
)

// mapper is a sink that turns a source's channels into the panel's sensors,
// with gain and polarity taken out.
type mapper struct {
	wave.Sink
	panel *panel.Panel
	units []float32 // volts for a value of 1 on each of the source's channels; nil if all are volts

	channels int
	picks    []int     // the channel of each sensor; nil if they are in order already
	gains    []float32 // a factor a sensor, repeated to the length of a block; nil if all are 1
	volts    []float32
}

func (m *mapper) Begin(format wave.Format) error {
	format.RateHz = cmp.Or(format.RateHz, m.panel.RateHz)
	picks, err := pickChannels(m.panel, format)
	switch {
	case err != nil:
		return err
	case format.RateHz == 0:
		return fmt.Errorf("%s states no sample rate; set rate_hz in panel.toml", format.Origin)
	case format.RateHz < MinRateHz || format.RateHz > MaxRateHz:
		return fmt.Errorf("%s is sampled at %.6g S/s, outside 1 kS/s to 100 MS/s; check its time unit, or record at another rate", format.Origin, format.RateHz)
	}

	m.channels, m.picks, m.gains = format.Channels, picks, make([]float32, len(picks))
	limits := make([]float32, len(picks))
	for i, sensor := range m.panel.Sensors {
		m.gains[i] = float32(float64(cmp.Or(sensor.Polarity, 1)) / cmp.Or(sensor.Gain, 1))
		if m.units != nil {
			m.gains[i] *= m.units[picks[i]]
		}
		if format.ClipVolts != nil {
			limits[i] = format.ClipVolts[picks[i]] * max(m.gains[i], -m.gains[i])
		}
	}
	if len(picks) == format.Channels && slices.IsSorted(picks) {
		m.picks = nil
	}
	if slices.Min(m.gains) == 1 && slices.Max(m.gains) == 1 {
		m.gains = nil
	}
	format.Channels, format.ClipVolts, format.Names = len(picks), limits, nil
	return m.Sink.Begin(format)
}

func (m *mapper) Samples(b wave.Block) {
	n := len(b.Volts) / m.channels * len(m.panel.Sensors)
	m.volts = slices.Grow(m.volts[:0], n)[:n]
	if m.picks != nil {
		for sensor, channel := range m.picks {
			for to, from := sensor, channel; to < n; to, from = to+len(m.picks), from+m.channels {
				m.volts[to] = b.Volts[from]
			}
		}
		b.Volts = m.volts
	}
	if m.gains != nil && n > 0 {
		for len(m.gains) < n {
			m.gains = append(m.gains, m.gains...)
		}
		if m.picks != nil {
			vek32.Mul_Inplace(m.volts, m.gains[:n])
		} else {
			b.Volts = vek32.Mul_Into(m.volts, b.Volts, m.gains[:n])
		}
	}
	m.Sink.Samples(b)
}

// pickChannels returns the index of each sensor's channel.
func pickChannels(p *panel.Panel, format wave.Format) ([]int, error) {
	has := fmt.Sprintf("%s has %d channels", format.Origin, format.Channels)
	if format.Channels == 1 {
		has = strings.TrimSuffix(has, "s")
	}
	if format.Names != nil {
		has += fmt.Sprintf(" (%.200s)", strings.Join(quoted(format.Names), ", "))
	}
	picks := make([]int, len(p.Sensors))
	if !slices.ContainsFunc(p.Sensors, func(s panel.Sensor) bool { return s.Channel != "" }) {
		// Channels that bear the sensors' names are theirs, in whatever order they come.
		for i, sensor := range p.Sensors {
			picks[i] = named(format.Names, sensor.Name)
		}
		switch {
		case !slices.Contains(picks, -1) && len(slices.Compact(slices.Sorted(slices.Values(picks)))) == len(picks):
			return picks, nil
		case format.Channels > len(picks):
			return nil, fmt.Errorf("%s but the panel has %d sensors; give each sensor its channel in panel.toml", has, len(picks))
		case format.Channels < len(picks):
			return nil, fmt.Errorf("%s but the panel has %d sensors; record a channel for each, or use the panel that matches", has, len(picks))
		}
	}
	for i, sensor := range p.Sensors {
		channel := cmp.Or(sensor.Channel, strconv.Itoa(i+1))
		picks[i] = i
		if sensor.Channel != "" {
			picks[i] = named(format.Names, channel)
		}
		// Where channels are named by number, a number that is not among them is absent, not a position.
		if number, err := strconv.Atoi(channel); picks[i] < 0 && err == nil && !numbered(format.Names) {
			picks[i] = number - 1
		}
		if picks[i] < 0 || picks[i] >= format.Channels {
			return nil, fmt.Errorf("%s, and none is sensor %s's channel %q; correct its channel in panel.toml", has, sensor.Name, channel)
		}
		if other := slices.Index(picks[:i], picks[i]); other >= 0 {
			return nil, fmt.Errorf("sensors %s and %s both take channel %d of %s; give each its own channel in panel.toml",
				p.Sensors[other].Name, sensor.Name, picks[i]+1, format.Origin)
		}
	}
	return picks, nil
}

// named finds a channel by its exact name or, failing that, whatever its case, spacing and unit.
func named(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 || table.Key(name) == "" {
		return i
	}
	bare, _ := files.SplitUnit(name)
	return slices.IndexFunc(names, func(other string) bool {
		return table.Key(other) == table.Key(name) || table.Key(other) == table.Key(bare)
	})
}

func numbered(names []string) bool {
	return names != nil && !slices.ContainsFunc(names, func(name string) bool {
		_, err := strconv.Atoi(name)
		return err != nil
	})
}

func quoted(names []string) []string {
	quotes := make([]string, len(names))
	for i, name := range names {
		quotes[i] = strconv.Quote(name)
	}
	return quotes
}
