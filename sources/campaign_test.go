package sources_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"panelwatch/engine"
	"panelwatch/engine/impact"
	"panelwatch/engine/model"
	"panelwatch/engine/wave"
	"panelwatch/sources"
	"panelwatch/sources/files/filestest"
	"panelwatch/sources/plate"
	"panelwatch/sources/replay"
)

func impactsOf(tb testing.TB, m *model.Model, spec string, speed float64) (hits []*impact.Impact) {
	tb.Helper()
	source, err := sources.Open(spec, sources.Options{Panel: m.Panel})
	if err != nil {
		tb.Fatal(err)
	}
	if speed > 0 {
		source = replay.New(source, speed)
	}
	e := engine.New(engine.Config{Model: m, OnImpact: func(hit *impact.Impact, _ *wave.Capture) { hits = append(hits, hit) }})
	err = source.Run(tb.Context(), e)
	if e.Close(); err != nil {
		tb.Fatal(err)
	}
	return hits
}

func takeOf(rig *plate.Plate, volts []float32) filestest.Take {
	take := filestest.Take{Channels: len(rig.Panel.Sensors), RateHz: rig.RateHz, FullScaleVolts: rig.Panel.FullScaleVolts}
	for _, v := range volts {
		take.Counts = append(take.Counts, int16(min(max(math.Round(float64(v)/take.VoltsPerCount()), math.MinInt16), math.MaxInt16)))
	}
	return take
}

func TestOneCampaignGivesTheSameImpactsInEveryFormat(t *testing.T) {
	rig := plate.New(plate.Config{RateHz: 100_000})
	rig.Panel.RateHz = rig.RateHz // for .npy
	hits := plate.Campaign(plate.Anywhere(rig.Panel, 3, 1), 1)
	hits[2].MassKG, hits[2].HeightMM = 1, 2000 // clips
	var takes []filestest.Take
	for _, hit := range hits {
		takes = append(takes, takeOf(rig, rig.Record(hit).Volts))
	}
	m := model.Uncalibrated(rig.Panel)
	var want []*impact.Impact
	for i, format := range filestest.Formats {
		list := filestest.Write(t, "ref.csv", fmt.Sprintf("file,x_mm,y_mm\n0%s,1,1\n1%[1]s,1,1\n2%[1]s,1,1\n", format.File))
		for n, take := range takes {
			if err := os.WriteFile(filepath.Join(filepath.Dir(list), fmt.Sprint(n, format.File)), format.Encode(t, take), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		got := impactsOf(t, m, list, float64(i%2*1000)) // every other one paced, which cuts other blocks
		if want == nil {
			want = got
		}
		if len(got) != len(hits) || !got[2].Has(impact.Clipped) {
			t.Fatalf("%s: %d impacts, want %d with the last clipped", format.File, len(got), len(hits))
		}
		for n, hit := range got {
			apartMM := math.Hypot(hit.Position.XMM-want[n].Position.XMM, hit.Position.YMM-want[n].Position.YMM)
			if apartMM > 0.01 || math.Abs(hit.TimeS-want[n].TimeS) > 1e-8 || fmt.Sprint(hit.Class, hit.Flags) != fmt.Sprint(want[n].Class, want[n].Flags) {
				t.Errorf("%s, hit %d: %g mm and %g s from the first format's, flags %q for %q", format.File, n, apartMM, hit.TimeS-want[n].TimeS, hit.Flags, want[n].Flags)
			}
		}
	}
}

// BenchmarkQuietWAV is all that analyze does with a file that holds no hit.
func BenchmarkQuietWAV(b *testing.B) {
	rig, sink := plate.New(plate.Config{Panel: plate.Layout(300, 200, 8), RateHz: 1e6}), new(played)
	if err := (plate.Stream{Plate: rig, LengthS: 4}).Run(b.Context(), sink); err != nil {
		b.Fatal(err)
	}
	m := model.Uncalibrated(rig.Panel)
	for _, format := range filestest.Formats[:3] {
		b.Run(format.File, func(b *testing.B) {
			path := filestest.Write(b, format.File, format.Encode(b, takeOf(rig, sink.volts)))
			b.ReportAllocs()
			for b.Loop() {
				if hits := impactsOf(b, m, path, 0); len(hits) > 0 {
					b.Fatal("an impact in noise")
				}
			}
			b.ReportMetric(float64(len(sink.volts)*b.N)/1e6/b.Elapsed().Seconds(), "Msamples/s")
		})
	}
}
