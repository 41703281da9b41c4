package alarm

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
)

var (
	noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	crew = Signature{Who: "day shift", At: noon, Note: "seen"}
)

// rig numbers hits and feeds them to a list.
type rig struct {
	*List
	lastID int64
}

func newRig() *rig { return &rig{List: NewList(Memory{})} }

func (r *rig) hit(class impact.Class, timeS, xMM, joules float64, flags ...impact.Flag) {
	r.lastID++
	r.Hit(&impact.Impact{
		ID: r.lastID, Class: class, TimeS: timeS, Flags: flags,
		Position: &panel.Estimate{Point: panel.Point{XMM: xMM}}, Energy: &impact.Energy{NormalJ: joules},
	}, noon)
}

func (r *rig) openIDs() (ids []int64) {
	for _, a := range r.View().Open {
		ids = append(ids, a.ID)
	}
	return ids
}

func (r *rig) want(t *testing.T, open, toInspect, rings int) {
	t.Helper()
	if s := r.View(); len(s.Open) != open || s.ToInspectCount != int64(toInspect) || s.Rings != int64(rings) {
		t.Fatalf("%d open, %d to inspect, %d rings; want %d, %d, %d", len(s.Open), s.ToInspectCount, s.Rings, open, toInspect, rings)
	}
}

func TestAHitLatchesUntilAcknowledgedAndWaitsUntilInspected(t *testing.T) {
	r := newRig()
	r.hit(impact.Danger, 1, 100, 2)
	r.hit(impact.Safe, 10, 100, 0.1)
	r.want(t, 1, 1, 1)
	if text := r.View().Open[0].Text; text != "Danger: hit of 2 J at x 100, y 0 mm" {
		t.Errorf("text %q", text)
	}
	if first, again := r.Acknowledge(r.openIDs(), 2, crew), r.Acknowledge([]int64{1}, 2, crew); first != 1 || again != 0 {
		t.Errorf("signed %d and then %d", first, again)
	}
	r.want(t, 0, 1, 1)
	r.RecordOutcome(Outcome{ImpactID: 1, Signature: crew})
	r.RecordOutcome(Outcome{ImpactID: 1, Signature: crew})
	r.want(t, 0, 0, 1)
}

func TestWhatCountsAsARebound(t *testing.T) {
	for name, c := range map[string]struct {
		class              impact.Class
		timeS, xMM, joules float64
		alarms             int
	}{
		"soon, near and lighter": {impact.Warning, 1.3, 110, 0.5, 1},
		"too late":               {impact.Warning, 3, 110, 0.5, 2},
		"too far":                {impact.Warning, 1.3, 200, 0.5, 2},
		"harder":                 {impact.Warning, 1.3, 110, 1.1, 2},
		"of a worse class":       {impact.Danger, 1.3, 110, 0.9, 2},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig()
			r.hit(impact.Warning, 1, 100, 1)
			r.hit(c.class, c.timeS, c.xMM, c.joules)
			r.want(t, c.alarms, 2, c.alarms)
		})
	}
}

func TestHitsOnAPanelWithNoEnergyCalibrationAreOneAlarm(t *testing.T) {
	r := newRig()
	for i := range 5 {
		r.hit(impact.Unknown, float64(10*i), 100, 1, impact.EnergyUncalibrated)
	}
	r.want(t, 1, 5, 5)
	if hits := r.View().Open[0].Hits; hits != 5 {
		t.Errorf("the alarm has %d hits", hits)
	}
}

func TestHailCannotBuryADanger(t *testing.T) {
	r := newRig()
	for i := range 2000 {
		class := impact.Warning
		if i == 700 {
			class = impact.Danger
		}
		r.hit(class, float64(2*i), 100, 1)
	}
	s := r.View()
	if len(s.Open) != floodAlarms+1 || s.Open[0].ImpactID != 701 || s.ToInspect[0].ID != 701 {
		t.Errorf("%d alarms, led by impact %d; impact %d is first to inspect", len(s.Open), s.Open[0].ImpactID, s.ToInspect[0].ID)
	}
	if len(s.ToInspect) != MaxToInspect || s.ToInspectCount != 2000 {
		t.Errorf("%d of %d listed", len(s.ToInspect), s.ToInspectCount)
	}
}

func TestAHitThatTheViewerDidNotSeeIsNotSignedAway(t *testing.T) {
	r := newRig()
	r.hit(impact.Unknown, 0, 100, 1, impact.EnergyUncalibrated)
	seen := r.openIDs()
	r.hit(impact.Unknown, 10, 100, 1, impact.EnergyUncalibrated)
	r.Acknowledge(seen, 1, crew)
	if open := r.View().Open; len(open) != 1 || open[0].ImpactID != 2 || open[0].Ack != nil {
		t.Errorf("open: %+v", open)
	}
}

func TestAFaultStaysUntilItIsBothGoneAndAcknowledged(t *testing.T) {
	r := newRig()
	for range 3 {
		r.Fault(NoData, "source", "No data", noon)
		r.Fault(NoData, "source", "No data", noon)
		r.Clear(NoData, "source", noon)
	}
	r.want(t, 1, 0, 3)
	r.Fault(NoData, "source", "No data", noon)
	r.Acknowledge(r.openIDs(), 0, crew)
	r.want(t, 1, 0, 4)
	r.Clear(NoData, "source", noon)
	r.want(t, 0, 0, 4)
}

func TestShelvingSilencesOnlyTheBellAndRunsOut(t *testing.T) {
	for name, end := range map[string]time.Time{"in time": noon.Add(time.Hour), "when the clock steps back": noon.Add(-time.Minute)} {
		t.Run(name, func(t *testing.T) {
			r := newRig()
			r.Shelve(time.Hour, crew, noon)
			r.hit(impact.Danger, 1, 100, 2)
			r.Tick(noon.Add(59 * time.Minute))
			r.want(t, 1, 1, 0)
			r.Drain()
			r.Tick(end)
			r.want(t, 1, 1, 1)
			if e := r.Drain(); len(e) != 1 || e[0].Change != ShelvingEnded || !e[0].Alarm.Shelved || r.Shelf != nil {
				t.Errorf("events %+v", e)
			}
		})
	}
}

func TestBlindPeriodsNeverOverlapOrRunBackwards(t *testing.T) {
	r := newRig()
	at := func(s int) time.Time { return noon.Add(time.Duration(s) * time.Second) }
	r.BeginBlind("unplugged", at(0), at(2))
	r.BeginBlind("unplugged", at(3), at(3))
	r.BeginBlind("silent", at(5), at(5))
	r.EndBlind(at(9), at(9))
	r.BeginBlind("unplugged", at(8), at(10))
	r.EndBlind(at(-3600), at(-3600))
	want := []Blind{{1, at(0), at(5), "unplugged"}, {2, at(5), at(9), "silent"}, {3, at(9), at(9), "unplugged"}}
	if got := r.View().Blind; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

// Whatever the order of hits and acknowledgements, one that nobody has seen is
// in an unacknowledged alarm of its class, and the list stays short.
func TestNoUnseenHitIsWithoutAnAlarm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := newRig()
		var classes []impact.Class
		var seenIDs []int64
		var seenUpTo, signedUpTo int64
		for step := range 200 {
			switch rapid.IntRange(0, 19).Draw(t, "action") {
			case 0:
				seenIDs, seenUpTo = r.openIDs(), r.lastID
			case 1:
				r.Acknowledge(seenIDs, seenUpTo, crew)
				signedUpTo = seenUpTo
			default:
				classes = append(classes, rapid.SampledFrom([]impact.Class{impact.Unknown, impact.Warning, impact.Danger}).Draw(t, "class"))
				r.hit(classes[len(classes)-1], float64(10*step), 100, 1, impact.EnergyUncalibrated)
			}
			for _, class := range classes[signedUpTo:] {
				if !slices.ContainsFunc(r.Open, func(a Alarm) bool { return a.Class == class && a.Ack == nil }) {
					t.Fatalf("an unseen %s hit has no alarm", class)
				}
			}
			if len(r.Open) > floodAlarms+floodDangerAlarms+1 {
				t.Fatalf("%d alarms are open", len(r.Open))
			}
		}
	})
}
