// Package health judges each sensor from its idle signal and from how hits fit.
package health

// Fault is what is wrong with a channel; empty if nothing is.
type Fault string

// The faults.
const (
	Flat      Fault = "flat"
	Noisy     Fault = "noisy"
	Saturated Fault = "saturated"
	Weak      Fault = "weak"
	Swapped   Fault = "swapped"
)

// Sensor is the present state of one channel.
type Sensor struct {
	Name         string  `json:"name"`
	Fault        Fault   `json:"fault,omitempty"`
	Detail       string  `json:"detail,omitempty"` // the evidence and the remedy
	NoiseVolts   float64 `json:"noise_volts"`      // RMS in the trigger's band
	TriggerVolts float64 `json:"trigger_volts"`
}
