package tui

import (
	"math"
	"testing"

	"github.com/NimbleMarkets/ntcharts/barchart"
	"github.com/NimbleMarkets/ntcharts/canvas"
	"github.com/NimbleMarkets/ntcharts/linechart"
	"github.com/NimbleMarkets/ntcharts/sparkline"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
)

// crowdedFeed has 32 sensors, 700 references, 100,000 impacts and every list full.
func crowdedFeed() *madeUpFeed {
	f := newFeed(32)
	f.state.ImpactCount, f.state.Calibration.Places = 99_000, nil
	for i := range 700 {
		f.state.Calibration.Places = append(f.state.Calibration.Places, panel.Point{XMM: 8 * float64(i%35), YMM: 10 * float64(i/35)})
	}
	for i := range 1000 {
		f.hit(impact.Graded[i%3], float64(i*37%290), float64(i*53%200))
	}
	return f
}

// BenchmarkFrame draws every pane afresh and makes the text that the terminal is sent.
func BenchmarkFrame(b *testing.B) {
	for _, c := range []struct {
		name          string
		feed          *madeUpFeed
		width, height int
		keys          string
	}{
		{"80x24", busyFeed(6), 80, 24, "1"},
		{"120x40", busyFeed(6), 120, 40, "1"},
		{"200x60", busyFeed(6), 200, 60, "1"},
		{"120x40-crowded", crowdedFeed(), 120, 40, "1"},
		{"120x40-crowded-alarms", crowdedFeed(), 120, 40, "2"},
		{"120x40-crowded-sensors", crowdedFeed(), 120, 40, "4"},
	} {
		b.Run(c.name, func(b *testing.B) {
			console := newBench(b, c.feed, c.width, c.height).keys(c.keys)
			b.ReportAllocs()
			for b.Loop() {
				clear(console.shown)
				console.pull()
				console.redraw(true)
			}
			b.ReportMetric(float64(len(console.View())), "bytes/frame")
		})
	}
}

// BenchmarkPlainNtcharts is the peer: a simpler 120×40 screen of a map, twelve
// sparklines and three bar charts, each drawn by its own View and joined by Lip Gloss.
func BenchmarkPlainNtcharts(b *testing.B) {
	defer lipgloss.SetColorProfile(lipgloss.ColorProfile())
	lipgloss.SetColorProfile(termenv.ANSI256)
	ink, box := lipgloss.NewStyle().Foreground(blue), lipgloss.NewStyle().Border(paneBorder)
	plate := linechart.New(62, 28, 0, 290, 0, 200, linechart.WithStyles(ink, ink, ink))
	var traces []sparkline.Model
	for range 12 {
		traces = append(traces, sparkline.New(26, 3, sparkline.WithStyle(ink)))
	}
	var bars []barchart.Model
	for _, count := range []int{6, 3, 3} {
		chart := barchart.New(38, 8, barchart.WithHorizontalBars(), barchart.WithBarGap(0))
		for i := range count {
			chart.Push(barchart.BarData{Label: "S", Values: []barchart.BarValue{{Value: float64(i + 1), Style: ink}}})
		}
		bars = append(bars, chart)
	}
	places, frame := newFeed(6).state.Calibration.Places, ""
	b.ReportAllocs()
	for step := 0.0; b.Loop(); step++ {
		plate.Clear()
		plate.DrawXYAxisAndLabel()
		for _, at := range places {
			plate.DrawRuneWithStyle(canvas.Float64Point{X: at.XMM, Y: at.YMM}, '·', ink)
		}
		plate.DrawBrailleCircleWithStyle(canvas.Float64Point{X: 132, Y: 87}, 18, ink)
		var drawn, charts []string
		for i := range traces {
			traces[i].Push(1 + math.Sin(step+float64(i)))
			traces[i].Draw()
			drawn = append(drawn, traces[i].View())
		}
		for i := range bars {
			bars[i].Draw()
			charts = append(charts, box.Render(bars[i].View()))
		}
		top := lipgloss.JoinHorizontal(lipgloss.Top, box.Render(plate.View()),
			box.Render(lipgloss.JoinVertical(lipgloss.Left, drawn[:6]...)), box.Render(lipgloss.JoinVertical(lipgloss.Left, drawn[6:]...)))
		frame = lipgloss.JoinVertical(lipgloss.Left, top, lipgloss.JoinHorizontal(lipgloss.Top, charts...))
	}
	b.ReportMetric(float64(len(frame)), "bytes/frame")
}
