package tui

import (
	"io"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"panelwatch/engine/impact"
	"panelwatch/tui/grid"
)

// The inks. Strong colour is kept for what needs a person.
const (
	inkText grid.Ink = iota
	inkStrong
	inkFaint
	inkBorder
	inkKey
	inkSignal // sensors and their traces
	inkBIMA
	inkSafe
	inkUnknown
	inkWarning
	inkDanger
	inkSelected
	inkFillCalm
	inkFillSafe
	inkFillUnknown
	inkFillWarning
	inkFillDanger
	inkFillFault
	inkEdges // one for each fill, in the same order: its background as a foreground
	inkCount = inkEdges + inkEdges - inkFillCalm
)

// Mid-tones that read on black and on white alike, so the terminal is never
// asked which it has. Each has a stand-in for terminals with 16 colours.
var (
	grey   = colour("244", "")
	silver = colour("243", "8")
	slate  = colour("239", "8")
	blue   = colour("32", "6")
	violet = colour("134", "5")
	green  = colour("29", "2")
	ochre  = colour("136", "3")
	orange = colour("166", "3")
	red    = colour("196", "1")
	blood  = colour("160", "1")
	plum   = colour("90", "5")
	amber  = colour("214", "3")
	yellow = colour("186", "11")
	white  = colour("231", "15")
	black  = colour("16", "0")
)

var paneBorder, plateBorder = lipgloss.RoundedBorder(), lipgloss.NormalBorder()

func colour(of256, of16 string) lipgloss.CompleteColor {
	return lipgloss.CompleteColor{ANSI256: of256, ANSI: of16}
}

// newTheme returns a pen for each ink. Without colour, weight and reverse video remain.
func newTheme(profile colorprofile.Profile) []grid.Pen {
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetColorProfile(termenv.ANSI)
	if profile >= colorprofile.ANSI256 {
		renderer.SetColorProfile(termenv.ANSI256)
	}
	coloured := profile >= colorprofile.ANSI
	text := renderer.NewStyle()
	tint := func(c lipgloss.CompleteColor) lipgloss.Style {
		if !coloured || (profile == colorprofile.ANSI && c.ANSI == "") {
			return text
		}
		return text.Foreground(c)
	}
	fill := func(front, back lipgloss.CompleteColor, loud bool) lipgloss.Style {
		if !coloured {
			return text.Bold(true).Reverse(loud)
		}
		return text.Foreground(front).Background(back).Bold(loud)
	}
	styles := [inkCount]lipgloss.Style{
		inkText:        text,
		inkStrong:      text.Bold(true),
		inkFaint:       tint(grey),
		inkBorder:      tint(silver),
		inkKey:         tint(blue).Bold(true),
		inkSignal:      tint(blue),
		inkBIMA:        tint(violet),
		inkSafe:        tint(green).Bold(coloured),
		inkUnknown:     tint(ochre).Bold(true),
		inkWarning:     tint(orange).Bold(true),
		inkDanger:      tint(red).Bold(true),
		inkSelected:    text.Reverse(true),
		inkFillCalm:    fill(white, slate, false),
		inkFillSafe:    fill(white, green, false),
		inkFillUnknown: fill(black, yellow, true),
		inkFillWarning: fill(black, amber, true),
		inkFillDanger:  fill(white, blood, true),
		inkFillFault:   fill(white, plum, true),
	}
	for ink := inkFillCalm; ink < inkEdges; ink++ {
		styles[edgeOf(ink)] = text.Foreground(styles[ink].GetBackground())
	}
	pens := make([]grid.Pen, inkCount)
	for ink, style := range styles {
		on, off, _ := strings.Cut(style.Render("x"), "x")
		pens[ink] = grid.Pen{On: on, Off: off, Fills: grid.Ink(ink) >= inkSelected && grid.Ink(ink) < inkEdges}
	}
	return pens
}

func edgeOf(fill grid.Ink) grid.Ink { return inkEdges + fill - inkFillCalm }

// look is how a class is told: by word and shape as well as by colour.
type look struct {
	word      string
	symbol    rune
	ink, fill grid.Ink
}

func classLook(class impact.Class) look {
	switch class {
	case impact.Safe:
		return look{"safe", '○', inkSafe, inkFillSafe}
	case impact.Warning:
		return look{"WARNING", '△', inkWarning, inkFillWarning}
	case impact.Danger:
		return look{"DANGER", '▲', inkDanger, inkFillDanger}
	default:
		return look{"INSPECT", '?', inkUnknown, inkFillUnknown}
	}
}

func (l look) String() string { return string(l.symbol) + " " + l.word }

// faultLook tells of a fault in the watching, in a colour that no hit has.
func faultLook(word string) look { return look{word, '■', inkWarning, inkFillFault} }

func calmLook(symbol rune, word string) look { return look{word, symbol, inkText, inkFillCalm} }

func inkIf(condition bool, then, otherwise grid.Ink) grid.Ink {
	if condition {
		return then
	}
	return otherwise
}
