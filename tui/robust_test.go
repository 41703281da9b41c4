package tui

import (
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"panelwatch/engine"
	"panelwatch/engine/impact"
	"panelwatch/engine/wave"
	"panelwatch/internal/words"
)

// everyPage lists the keys that reach each screen and dialog.
var everyPage = []string{"1", "1z", "1zz", "2", "3", "4", "5", "5z", "?", "A", "s", "1o", "1r", "t", "q"}

func wantFit(t *testing.T, b *bench) {
	t.Helper()
	lines := strings.Split(b.View(), "\n")
	if len(lines) != b.height {
		t.Fatalf("%d lines in a %d×%d window", len(lines), b.width, b.height)
	}
	for _, line := range lines {
		if ansi.StringWidth(line) > b.width {
			t.Fatalf("too wide for %d×%d: %q", b.width, b.height, line)
		}
	}
}

func TestAnySizeAndAnyKeys(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	starting := newFeed(3)
	starting.state = engine.Snapshot{Panel: starting.state.Panel, Link: wave.Link{State: wave.Waiting}}
	thin := busyFeed(3)
	thin.state.Panel.WidthMM, thin.state.Panel.HeightMM = 12000, 3
	keys := []string{"1", "2", "3", "4", "5", "z", "j", "k", "end", "enter", "esc", "esc", "tab", "a", "s", "o", "r", "t", "?", "g", "p", "n"}
	for _, f := range []*madeUpFeed{starting, thin, troubledFeed(), uncalibratedFeed(), busyFeed(32)} {
		b := newBench(t, f, 1, 1)
		for step := range 160 {
			scale := []int{1, 3, 10, 17}[step%4]
			b.deliver(tea.WindowSizeMsg{Width: 1 + random.IntN(12*scale), Height: 1 + random.IntN(4*scale)})
			wantFit(t, b)
			wantFit(t, b.keys(keys[random.IntN(len(keys))]))
		}
	}
	wantText(t, newBench(t, busyFeed(6), 12, 1).text(), "DANGER")
	wantFit(t, newBench(t, busyFeed(6), 1000, 300).keys("1"))
	wantText(t, newBench(t, busyFeed(6), 0, 0).text(), "DANGER", "q quit")
}

func TestWildNumbersSpoilNothingElse(t *testing.T) {
	for _, wild := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), -1, 0, 1e30} {
		f := busyFeed(6)
		sound := newBench(t, f, 120, 40).keys("1").text()
		f.state.Traces[0].PeakVolts[engine.MaxTracePoints-1] = float32(wild)
		spiked := []rune(newBench(t, f, 120, 40).keys("1").text())
		changed := 0
		for i, r := range []rune(sound) {
			if spiked[i] != r {
				changed++
			}
		}
		if changed > 1 {
			t.Errorf("one level of %g changed %d cells", wild, changed)
		}

		f.state.Sensors[1].NoiseVolts, f.state.Sensors[2].TriggerVolts = wild, wild
		f.hit(impact.Danger, 100, 100, func(hit *impact.Impact) {
			hit.Position.CovMM2[0][0], hit.BIMA.XMM, hit.BIMA.Weights["cos"], hit.Classifier.Probabilities[impact.Safe] = wild, wild, wild, wild
			hit.Energy.NormalJ, hit.Energy.HighJ, hit.TDOAUS[1], hit.Sensors[2].ArrivalS, hit.Sensors[0].PeakVolts = wild, wild, &wild, &wild, wild
		})
		for _, keys := range everyPage {
			wantFit(t, newBench(t, f, 160, 48).keys(keys))
		}
	}
}

func TestASpikeLeavesTheWaveformsReadable(t *testing.T) {
	f := busyFeed(6)
	hit := f.state.Impacts[3]
	for _, wild := range []float64{math.NaN(), math.Inf(1), 1e6} {
		b := newBench(t, f, 120, 40).keys("5")
		sound := strings.Split(b.text(), "\n")
		capture, _ := f.Capture(hit.ID)
		capture.Volts[0][300] = float32(wild)
		b.deliver(newWaveforms(hit, capture, nil))
		changed := 0
		for y, line := range strings.Split(b.keys("5").text(), "\n") {
			for x, r := range []rune(line) {
				if []rune(sound[y])[x] != r {
					changed++
				}
			}
		}
		if changed > 20 {
			t.Errorf("one sample of %g changed %d cells:\n%s", wild, changed, b.text())
		}
	}
}

func TestUsersTextStaysPlain(t *testing.T) {
	const odd = "\x1b[2J\x1b]0;x\a\r\n\u009b31m\u202e板é\xff"
	f := troubledFeed()
	f.change(func(s *engine.Snapshot) {
		s.Panel.Name, s.Panel.Face, s.Panel.Sensors[0].Name, s.Sensors[0].Name = odd, odd, odd, odd
		s.Format.Origin, s.Recording.Journal, s.Link.Fault = odd, odd, odd
		f.alarms.BeginBlind(odd, f.now, f.now)
	})
	f.hit(impact.Danger, 9, 9, func(hit *impact.Impact) { hit.File, hit.Reason, hit.Swapped = odd, odd, []string{odd} })
	_, _ = f.Do(engine.Command{Action: engine.Shelve, For: 1e12, Who: odd, Note: odd})
	colour, control := regexp.MustCompile("\x1b\\[[0-9;]+m"), regexp.MustCompile(`[\x00-\x09\x0b-\x1f\x7f-\x9f\x{202e}]`)
	for _, keys := range everyPage {
		b := newBench(t, f, 160, 48).keys(keys)
		b.deliver(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(odd), Paste: true})
		wantFit(t, b)
		if text := colour.ReplaceAllString(b.View(), ""); control.MatchString(text) || !utf8.ValidString(text) {
			t.Errorf("after %q the screen holds %q", keys, control.FindAllString(text, -1))
		}
	}
}

func TestSevenBitAndNoColour(t *testing.T) {
	for _, keys := range everyPage {
		b := newBench(t, troubledFeed(), 160, 48)
		b.pens = newTheme(colorprofile.ASCII)
		questions := strings.Count(b.keys(keys).text(), "?")
		b.sevenBit = true
		b.deliver(tea.WindowSizeMsg{Width: 160, Height: 48})
		if found := regexp.MustCompile(`[^\x00-\x7f]|\x1b\[[0-9;]*[349][0-9]`).FindString(b.View()); found != "" {
			t.Errorf("after %q the screen holds %q", keys, found)
		}
		if strings.Count(b.text(), "?") != questions {
			t.Errorf("after %q a symbol has no 7-bit form:\n%s", keys, b.text())
		}
	}
}

func TestTheLocaleAndEnvironmentChooseTheMode(t *testing.T) {
	t.Setenv("TERM", "xterm-256color")
	for locale, want := range map[string]bool{"en_GB.UTF-8": false, "C.utf8": false, "C": true, "de_DE.ISO-8859-1": true} {
		if t.Setenv("LC_ALL", locale); (Options{}).sevenBit() != want {
			t.Errorf("7-bit in %s is not %v", locale, want)
		}
	}
	if t.Setenv("NO_COLOR", "please"); colourProfile() != colorprofile.ASCII {
		t.Error("NO_COLOR is ignored")
	}
}

func TestFigures(t *testing.T) {
	for got, want := range map[string]string{
		words.Figure(0.2149): "0.21", words.Figure(0.0999): "0.10", words.Figure(12.6): "13", words.Figure(1234.5): "1234",
		words.Quantity(0.0412, "V"): "41 mV", words.Quantity(0.9999, "V"): "1.0 V", words.Quantity(2e6, "S/s"): "2.0 MS/s", words.Quantity(0, "V"): "0 V",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
