// Package engine turns blocks of samples into impacts and snapshots, in
// background goroutines. It knows no terminal, transport or file format, and
// never waits for a viewer. Its steps, in the order that the data flows, are
// detect, arrival, locate, classify, energy and alarm.
package engine
