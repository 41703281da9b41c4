// Package model joins what the references teach about one panel, and turns a
// capture into an impact.
package model

import (
	"panelwatch/engine/classify"
	"panelwatch/engine/detect"
	"panelwatch/engine/energy"
	"panelwatch/engine/health"
	"panelwatch/engine/locate"
	"panelwatch/engine/panel"
)

// Model is a panel and its calibration. It is safe for concurrent use.
type Model struct {
	ID              string // the start of the saved file's checksum; empty with only a panel
	Panel           *panel.Panel
	Trigger         detect.Settings
	Locator         *locate.Locator
	ExpectedErrorMM float64              // the mean error at places left out; 0 if not known
	Classifier      *classify.Classifier // nil without references of two classes
	Energy          *energy.Estimator    // nil without references of known energy or class
	Health          health.Baseline      // the sensors at calibration
}

// Uncalibrated returns a model that knows only the panel's geometry.
func Uncalibrated(p *panel.Panel) *Model {
	return &Model{Panel: p, Locator: locate.Uncalibrated(p)}
}

// Places returns where the references were struck.
func (m *Model) Places() []panel.Point { return m.Locator.Places }
