// Package campaign loads the hits that a manifest lists, through the same
// trigger as a live source.
package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"panelwatch/engine/detect"
	"panelwatch/engine/dsp"
	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/engine/parallel"
	"panelwatch/engine/wave"
	"panelwatch/sources"
	"panelwatch/sources/manifest"
)

// Campaign is a manifest's hits.
type Campaign struct {
	References []impact.Reference
	Trigger    detect.Settings
	Skipped    []Skipped
}

// Skipped is a row that gave no capture.
type Skipped struct {
	Name string
	impact.Label
	Reason error
}

// ErrNoHit is the reason for a recording in which the trigger finds nothing.
var ErrNoHit = errors.New("the recording holds no hit that stands out from its noise")

// Load reads a manifest and its recordings. With a nil trigger, it learns one from them.
func Load(ctx context.Context, path string, p *panel.Panel, trigger *detect.Settings) (*Campaign, error) {
	return LoadAll(ctx, []string{path}, p, trigger)
}

// LoadAll reads several manifests as one.
func LoadAll(ctx context.Context, paths []string, p *panel.Panel, trigger *detect.Settings) (*Campaign, error) {
	var rows []manifest.Row
	var names []string
	for _, path := range paths {
		more, err := manifest.Read(path, p)
		if err != nil {
			return nil, err
		}
		for _, row := range more {
			rows, names = append(rows, row), append(names, cmp.Or(row.File, fmt.Sprintf("%s line %d", path, row.Line)))
		}
	}
	c := &Campaign{}
	if trigger != nil {
		c.Trigger = *trigger
	} else {
		c.Trigger = learnTrigger(p, rows)
	}
	type loaded struct {
		capture *wave.Capture
		err     error
	}
	captures := parallel.Map(ctx, rows, func(row manifest.Row) (l loaded) {
		l.capture, l.err = c.capture(p, row)
		return l
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for i, row := range rows {
		if captures[i].err != nil {
			c.Skipped = append(c.Skipped, Skipped{names[i], row.Label, captures[i].err})
			continue
		}
		c.References = append(c.References, impact.Reference{Name: names[i], Label: row.Label, Capture: captures[i].capture, ArrivalUS: row.ArrivalUS})
	}
	return c, nil
}

// capture returns a row's hit, or nil for a row of arrival times.
func (c *Campaign) capture(p *panel.Panel, row manifest.Row) (*wave.Capture, error) {
	if row.File == "" {
		return nil, nil
	}
	recording, err := sources.Load(row.File, p)
	if err != nil {
		return nil, err
	}
	capture := detect.Strongest(detect.Captures(p, c.Trigger, recording))
	if capture == nil {
		return nil, ErrNoHit
	}
	return capture, nil
}

// learnTrigger reads only a sample, so that the recordings are never all in memory.
func learnTrigger(p *panel.Panel, rows []manifest.Row) detect.Settings {
	const sample = 48
	var recordings []wave.Recording
	for _, row := range dsp.Sample(rows, sample) {
		if row.File == "" {
			continue
		}
		if recording, err := sources.Load(row.File, p); err == nil { // capture reports the error
			recordings = append(recordings, recording)
		}
	}
	return detect.Learn(p, recordings)
}
