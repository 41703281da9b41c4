package detect

import "math"

// bend hears blows too soft for either band, such as a padded weight's: those
// that bend the plate far, within tens of milliseconds, and barely make it ring.
// It takes one frame from each cell, so it costs next to nothing.
type bend struct {
	channels []bendChannel
	leak     float32 // a cell
	fade     float32
	rise     float32
	fed      int // cells of the present run
	unheard  int // cells to go before the levels can be trusted

	second float32 // the second greatest swing in the last cell
	over   bool    // two channels are over their levels
}

type bendChannel struct {
	last   float32
	slopes [5]float32
	swing  float32 // high-passed
	usual  float32 // the fading peak of swing
	floor  float32
}

func newBend(cellTimeS float64, floors []float32) bend {
	const leakS, riseS = 0.02, 0.1
	b := bend{
		channels: make([]bendChannel, len(floors)), unheard: int(math.Ceil(surveyS / cellTimeS)),
		leak: float32(math.Exp(-cellTimeS / leakS)), fade: float32(math.Exp(-cellTimeS / idleFadeS)), rise: float32(math.Exp(cellTimeS / riseS)),
	}
	for i, floor := range floors {
		b.channels[i].floor = floor / overLevel
	}
	return b
}

// restart forgets the samples before a gap, but not the levels.
func (b *bend) restart() {
	b.fed = 0
	for i := range b.channels {
		c := &b.channels[i]
		c.slopes, c.swing = [5]float32{}, 0
	}
}

// add takes a frame from the next cell. What comes during a hit sets the levels at once.
func (b *bend) add(frame []float32, inHit bool) {
	var most, second float32
	over, slot := 0, b.fed%5
	for i, v := range frame {
		c := &b.channels[i]
		if b.fed > 0 {
			c.slopes[slot] = v - c.last
		}
		c.last = v
		// The median slope is blind to a step or a spike. The tiny term keeps silence from denormals.
		c.swing = b.leak*c.swing + median5(&c.slopes) + 1e-20
		swing := abs(c.swing)
		if swing > c.floor {
			most, second = max(most, swing), max(second, min(most, swing))
		}
		level := c.usual
		if b.unheard > 0 || level < c.floor {
			level = c.floor
		}
		if swing > overLevel*level {
			over++
		}
		switch {
		case swing > c.usual && (inHit || b.unheard > 0):
			c.usual = swing
		case c.usual > c.floor || swing > c.floor:
			c.usual = follow(max(c.usual, c.floor), swing, b.fade, b.rise)
		}
	}
	b.fed++
	b.unheard = max(b.unheard-1, 0)
	b.second, b.over = second, over >= 2
}

func median5(v *[5]float32) float32 {
	low1, high1 := ordered(v[0], v[1])
	low2, high2 := ordered(v[2], v[3])
	_, a := ordered(low1, low2)
	b, _ := ordered(high1, high2)
	a, b = ordered(a, b)
	_, a = ordered(a, v[4])
	a, _ = ordered(a, b)
	return a
}

// ordered is far quicker than min and max, which must allow for NaN.
func ordered(a, b float32) (low, high float32) {
	if a > b {
		return b, a
	}
	return a, b
}
