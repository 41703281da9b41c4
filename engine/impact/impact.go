// Package impact defines what the engine says about a hit, and what is known
// about a reference hit.
package impact

import (
	"slices"
	"time"

	"panelwatch/engine/panel"
)

// Impact is the analysis of one hit. What is not known is nil, never zero.
// It is not changed once published.
type Impact struct {
	ID    int64     `json:"id"` // counts from 1, in the order of the hits
	File  string    `json:"file"`
	TimeS float64   `json:"time_s"`      // first arrival, on the sample clock
	At    time.Time `json:"at,omitzero"` // UTC; live sources only
	Model string    `json:"model,omitempty"`

	Position *panel.Estimate `json:"-"`      // the product's answer; MarshalJSON puts it at the top level
	Method   string          `json:"method"` // the stage that gave Position
	TDOAUS   []*float64      `json:"tdoa_us"`
	BIMA     *BIMA           `json:"bima"`

	Class      Class       `json:"class"`            // the product's answer
	Reason     string      `json:"reason,omitempty"` // why the class is unknown or raised
	Energy     *Energy     `json:"energy"`
	Classifier *Classifier `json:"classifier"`

	Sensors []Reading `json:"sensors"`
	Swapped []string  `json:"swapped,omitempty"` // two sensors whose leads seem exchanged
	Flags   []Flag    `json:"flags"`
}

// BIMA is the localisation paper's own estimate.
type BIMA struct {
	panel.Estimate
	Weights map[string]float64 `json:"weights"` // by kernel: cos, rbf, comp
	// Rivals are what the paper compares BIMA with: each kernel alone, and "bma". They are not stored.
	Rivals map[string]panel.Estimate `json:"-"`
}

// Classifier is the network's own answer.
type Classifier struct {
	Name          string            `json:"name"`
	Class         Class             `json:"class"`
	Probabilities map[Class]float64 `json:"probabilities"`
	Unfamiliar    bool              `json:"unfamiliar"` // the spectrum is unlike any in training
}

// Energy is the physical estimate of the blow's normal component.
type Energy struct {
	NormalJ    float64  `json:"normal_j"`
	LowJ       float64  `json:"low_j"`
	HighJ      float64  `json:"high_j"`
	AtLeast    bool     `json:"at_least"` // clipping or a short capture may hide more
	ContactMS  *float64 `json:"contact_ms"`
	PeakForceN *float64 `json:"peak_force_n"`
	// ForceShape is the force history that best explains the hit, evenly over the contact, as a share of its peak.
	ForceShape []float64 `json:"force_shape,omitempty"`
}

// Reading is what one sensor made of the hit.
type Reading struct {
	Name      string   `json:"name"`
	PeakVolts float64  `json:"peak_volts"`
	ArrivalS  *float64 `json:"arrival_s"` // on the sample clock
	Clipped   bool     `json:"clipped,omitempty"`
	LeftOut   LeftOut  `json:"left_out,omitempty"`
}

// LeftOut is why a sensor played no part in an answer; empty if it did.
type LeftOut string

// The reasons for leaving a sensor out.
const (
	Dead    LeftOut = "dead"
	Noisy   LeftOut = "noisy"
	BadPick LeftOut = "bad pick"
)

// Flag marks something that the reader of an answer should know.
type Flag string

// The flags.
const (
	Clipped            Flag = "clipped"
	CutShort           Flag = "cut short"
	InRingDown         Flag = "in ring-down"
	SensorLeftOut      Flag = "sensor left out"
	Uncalibrated       Flag = "uncalibrated"
	EnergyUncalibrated Flag = "energy uncalibrated"
	OutsideGrid        Flag = "outside grid"
	NotLocated         Flag = "not located"
	PoorFit            Flag = "poor fit"
	Rotated            Flag = "channels rotated"
	Unfamiliar         Flag = "unfamiliar"
)

// Has reports whether the impact carries a flag.
func (i *Impact) Has(flag Flag) bool { return slices.Contains(i.Flags, flag) }

// Usable reports for each sensor whether it tells how hard the hit was, which a badly picked one still does.
func (i *Impact) Usable() []bool {
	usable := make([]bool, len(i.Sensors))
	for j, reading := range i.Sensors {
		usable[j] = reading.LeftOut == "" || reading.LeftOut == BadPick
	}
	return usable
}
