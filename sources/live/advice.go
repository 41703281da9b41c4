package live

import (
	"bytes"
	"fmt"
	"maps"
	"math"

	"panelwatch/engine/wave"
	"panelwatch/sources/wire"
)

// judge says what seems wrong.
func (in *inspector) judge() {
	if in.guess == nil && in.Findings.Samples == 0 && in.link.State != wave.Flowing {
		head := bytes.Join(in.sample[:min(len(in.sample), 48)], nil)
		in.note(fmt.Sprintf("the bytes are in no known format; check any baud rate. They begin %q", head[:min(len(head), 48)]))
	}
	if in.Findings.Samples == 0 && in.link.State == wave.Flowing {
		in.note("only heartbeats came: the device is waiting for a hit, so tap the panel to see a burst")
	}
	wrongRate := in.RateHz != nil && in.MeasuredRateHz != nil && math.Abs(*in.MeasuredRateHz / *in.RateHz - 1) > wire.RateTolerance
	if wrongRate {
		in.note(fmt.Sprintf("samples arrive at about %.0f S/s, not %.0f; check rate=, channels= and sample=, and that the link is fast enough", *in.MeasuredRateHz, *in.RateHz))
	}
	for c := range in.Min {
		if in.Min[c] == in.Max[c] {
			in.note(fmt.Sprintf("channel %d never changes; check its sensor and lead", c+1))
		}
	}
}

// suggest gives the URL that would suit, if the one given lacks something or seems wrong.
func (in *inspector) suggest() {
	given := in.address.Options
	if in.guess["scale"] != "" && given["sample"] == "" && given["scale"] == "" {
		in.note("the values are whole numbers: replace scale=1 with the converter, such as sample=u10 or sample=s16")
	}
	needsRate := in.guess["format"] != "framed" && given["rate"] == ""
	if in.guess == nil || given["format"] != "" && len(in.Notes) == 0 && !needsRate {
		return
	}
	options := maps.Clone(in.guess)
	if options["format"] == "text" && given["sample"]+given["scale"] != "" {
		options["sample"], options["scale"] = given["sample"], given["scale"]
	}
	if options["format"] != "framed" {
		if options["rate"] = given["rate"]; needsRate {
			options["rate"] = "RATE"
			in.note("put the rate that the device is set to in place of RATE: a measured one is too rough to locate hits by")
		}
	}
	in.Suggested = in.address.with(options)
}
