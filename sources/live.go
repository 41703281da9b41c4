package sources

import (
	"context"
	"fmt"

	"panelwatch/engine/wave"
	"panelwatch/sources/live"
)

// stream is a live source whose channels come out as a panel's sensors.
type stream struct {
	live.Source
	Options
}

// openLive checks a URL. The port is not opened until the source runs.
func openLive(spec string, options Options) (Source, error) {
	address, err := live.ParseAddress(spec)
	if err != nil {
		return nil, err
	}
	settings, err := address.Settings()
	if err != nil {
		return nil, err
	}
	settings.FullScaleVolts = options.Panel.FullScaleVolts
	settings.Assume(len(options.Panel.Sensors), options.Panel.RateHz)
	return stream{live.Source{Address: address, Settings: settings, Warn: options.Warn}, options}, nil
}

func (s stream) Run(ctx context.Context, sink wave.Sink) error {
	return s.Source.Run(ctx, rateAsker{&mapper{Sink: sink, panel: s.Panel}})
}

// rateAsker names the remedy for a missing rate that suits a stream.
type rateAsker struct{ wave.Sink }

func (r rateAsker) Begin(format wave.Format) error {
	if format.RateHz == 0 {
		return fmt.Errorf("%s states no sample rate; add it to the source, as in '-?rate=200000' or '…&rate=200000', or set rate_hz in panel.toml", format.Origin)
	}
	return r.Sink.Begin(format)
}
