package report

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"panelwatch/engine/alarm"
	"panelwatch/engine/impact"
	"panelwatch/internal/journal"
	"panelwatch/sources"
)

// gather reads all that the page shows.
func gather(ctx context.Context, from *journal.Reader, now time.Time) (*page, error) {
	runs, err := from.Runs()
	if err != nil {
		return nil, err
	}
	last := runs[len(runs)-1]
	p := &page{Panel: last.Panel, Journal: from.Path(), From: runs[0].Started, Written: now}
	p.Map, p.Timeline = newPlateMap(p.Panel, last.Calibration.Places), newTimeline(p.From, now)
	if m, err := from.Model(); err == nil { // a journal need not hold its model
		p.Energy = m.Energy.Summary()
	}
	if err := p.gatherImpacts(ctx, from, p.gatherRuns(runs), last.Calibration.ExpectedErrorMM); err != nil {
		return nil, err
	}
	return p, cmp.Or(p.gatherAlarms(from), p.gatherBlind(from))
}

// gatherRuns returns the model that each run used.
func (p *page) gatherRuns(runs []journal.Run) map[int64]*modelUse {
	byRun := map[int64]*modelUse{}
	for _, run := range runs {
		if n := len(p.Models); n == 0 || p.Models[n-1].Model != run.Calibration.Model || p.Models[n-1].Source != run.Source {
			p.Models = append(p.Models, &modelUse{Calibration: run.Calibration, From: run.Started, Source: run.Source})
		}
		p.Replayed = p.Replayed || !sources.IsLive(run.Source)
		byRun[run.ID] = p.Models[len(p.Models)-1]
		if a, b := run.Panel, p.Panel; a != nil && (a.WidthMM != b.WidthMM || a.HeightMM != b.HeightMM ||
			a.Face != "" && a.Face != b.Face || a.Origin != "" && a.Origin != b.Origin) {
			p.PanelChanged = true
		}
	}
	return byRun
}

func (p *page) gatherImpacts(ctx context.Context, from *journal.Reader, models map[int64]*modelUse, expectedErrorMM float64) error {
	for _, class := range worstFirst {
		p.Classes = append(p.Classes, &classCount{Class: class})
	}
	places := newRepeats(expectedErrorMM)
	for e, err := range from.Impacts() {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if !slices.Contains(worstFirst, e.Class) {
			e.Class = impact.Unknown
		}
		c := p.Classes[slices.Index(worstFirst, e.Class)]
		p.Impacts, c.Total = p.Impacts+1, c.Total+1
		if e.Outcome != nil {
			c.inspected, p.Inspected.Total = keepLatest(c.inspected, e, maxRows), p.Inspected.Total+1
		} else if e.Class != impact.Safe {
			c.waiting, c.ToInspect, p.ToInspect.Total = keepLatest(c.waiting, e, maxToInspect), c.ToInspect+1, p.ToInspect.Total+1
		}
		if model := models[e.RunID]; model != nil {
			model.Impacts++
		}
		places.add(e.Impact)
		p.Map.add(e.Impact)
		p.Timeline.add(e.Impact)
	}

	var waiting, inspected []journal.Entry
	for _, c := range p.Classes {
		slices.Reverse(c.waiting)
		slices.Reverse(c.inspected)
		waiting, inspected = append(waiting, c.waiting...), append(inspected, c.inspected...)
	}
	p.ToInspect.Shown, p.Inspected.Shown, p.Repeats = first(waiting, maxToInspect).Shown, first(inspected, maxRows).Shown, places.list()
	p.Map.finish(p.ToInspect.Shown, p.Repeats.Shown)

	alarming := slices.DeleteFunc(slices.Concat(waiting, inspected), func(e journal.Entry) bool { return e.Class == impact.Safe })
	p.Waveforms.Total = p.Impacts - p.Classes[len(p.Classes)-1].Total
	for _, e := range first(alarming, maxWaveforms).Shown {
		p.Waveforms.Shown = append(p.Waveforms.Shown, newWaveform(from, e))
	}
	return nil
}

// gatherAlarms lists the alarms that are still open first, then the worst, then the latest.
func (p *page) gatherAlarms(from *journal.Reader) error {
	alarms, err := from.Alarms()
	if err != nil {
		return err
	}
	rank := func(a alarm.Alarm) int {
		rank := impact.Unknown.Severity() // a fault may hide any hit
		if a.Kind == alarm.Hit {
			rank = a.Class.Severity()
		}
		if a.IsOpen() {
			rank += len(worstFirst)
		}
		return rank
	}
	slices.SortFunc(alarms, func(a, b alarm.Alarm) int { return cmp.Or(rank(b)-rank(a), cmp.Compare(b.ID, a.ID)) })
	p.Alarms, p.Unacknowledged = first(alarms, maxToInspect), alarm.State{Open: alarms}.Unacknowledged()
	for _, a := range alarms {
		if a.Active && a.Kind != alarm.NoData {
			p.Faults = append(p.Faults, a)
		}
	}

	shelves, err := from.Shelves()
	slices.Reverse(shelves)
	p.Shelves = first(shelves, maxRows)
	return err
}

// gatherBlind lists the longest blind periods and any that still lasts, in their order.
func (p *page) gatherBlind(from *journal.Reader) error {
	all, err := from.Blind()
	periods := make([]blindPeriod, len(all))
	p.Recording = true
	for i, b := range all {
		to := cmp.Or(b.To, p.Written)
		periods[i] = blindPeriod{b, max(to.Sub(b.From), 0)}
		p.BlindFor, p.Recording = p.BlindFor+periods[i].Lasted, !b.To.IsZero()
		p.Timeline.addBlind(b.From, to)
	}
	slices.SortStableFunc(periods, func(a, b blindPeriod) int { return cmp.Compare(b.weight(), a.weight()) })
	p.Blind = first(periods, maxRows)
	slices.SortFunc(p.Blind.Shown, func(a, b blindPeriod) int { return cmp.Compare(a.ID, b.ID) })
	return err
}

func (b blindPeriod) weight() time.Duration {
	if b.To.IsZero() {
		return math.MaxInt64
	}
	return b.Lasted
}

// keepLatest appends to a list that holds at least its latest limit, and at most twice that.
func keepLatest(entries []journal.Entry, e journal.Entry, limit int) []journal.Entry {
	if len(entries) == 2*limit {
		entries = slices.Delete(entries, 0, limit)
	}
	return append(entries, e)
}
