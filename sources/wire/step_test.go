package wire

import (
	"bytes"
	"net/netip"
	"slices"
	"testing"
	"time"

	"panelwatch/sources/files"
	"panelwatch/sources/plate"
	"panelwatch/sources/wire/wiretest"
)

// faults feeds raw PCM, and returns each fault that was reported.
func faults(r *rig, data []byte) (all []string) {
	for block := range slices.Chunk(data, 4801) {
		r.Receive(block, netip.AddrPort{})
		r.tick(8 * time.Millisecond)
	}
	for _, link := range r.Heard().Links {
		if link.Fault != "" {
			all = append(all, link.Fault)
		}
	}
	return slices.Compact(all)
}

// rough is six seconds of a shaken panel with hum, and hits close together.
func rough(t *testing.T, offsetVolts float64) []float32 {
	rig := plate.New(plate.Config{RateHz: rateHz, OffsetVolts: offsetVolts, HumVolts: 0.02, VibrationVolts: 0.02})
	var sink wiretest.Sink
	hits := plate.Campaign(plate.Anywhere(rig.Panel, 4, 1), 1, plate.Graded()...)
	if err := (plate.Stream{Plate: rig, Events: plate.Spaced(hits, 0.2, 0.31), LengthS: 6}).Run(t.Context(), &sink); err != nil {
		t.Fatal(err)
	}
	return sink.Heard().Volts()
}

func TestRawPCMOutOfStepIsAFault(t *testing.T) {
	data := bytes.Join(encode(t, "format=pcm", rough(t, 0.05)), nil)
	for lost, want := range map[int]string{0: "[]", 12: "[]", 1: "out of step", 2: "rotated (the first now carries channel 2)", 10: "carries channel 6"} {
		wantText(t, faults(newRig(t, "format=pcm", Pipe), slices.Concat(data[:len(data)/2], data[len(data)/2+lost:])), want)
	}
	garbled := newRig(t, "format=pcm", Pipe)
	if faults(garbled, data[1:]); len(garbled.Heard().Volts()) > rateHz*channels/2 || garbled.Heard().Link().LostFrames == 0 {
		t.Errorf("%d garbled frames were passed on", len(garbled.Heard().Volts())/channels)
	}
	wantText(t, faults(newRig(t, "format=pcm&channels=8", Pipe), data), "look like 6 channels, not 8")
	wantText(t, faults(newRig(t, "format=pcm&sample=s16be", Pipe), bytes.Join(encode(t, "format=pcm", wiretest.Signal(rateHz, 1)), nil)), "out of step")
}

func TestChannelsThatLookAlikeRaiseNoFault(t *testing.T) {
	volts := rough(t, 0)
	for _, query := range []string{"format=pcm", "format=pcm&sample=u8", "format=pcm&sample=s32le", "format=pcm&sample=f32le", "format=pcm&sample=u12"} {
		wantText(t, faults(newRig(t, query, Pipe), bytes.Join(encode(t, query, volts), nil)), "[]")
	}
}

func TestRotationIsSeenAcrossAReconnectionAndClearsAfterTheNext(t *testing.T) {
	r, data := newRig(t, "format=pcm", Serial), bytes.Join(encode(t, "format=pcm", wiretest.Signal(2*rateHz, 1)), nil)
	faults(r, data)
	r.Unplug("unplugged")
	wantText(t, faults(r, data[4:]), "carries channel 3")
	r.Unplug("unplugged")
	faults(r, data)
	wantText(t, r.Heard().Link().Fault, "")
}

func TestRawPCMKeepsStepThroughAPauseInTheMiddleOfAFrame(t *testing.T) {
	volts, r := wiretest.Signal(100, 1), newRig(t, "format=pcm", Serial)
	data := bytes.Join(encode(t, "format=pcm", volts), nil)
	r.feed(data[:505])
	r.wait(3 * time.Second)
	r.feed(data[505:])
	wantVolts(t, r.close().Volts(), volts, 0)
}

func TestAWAVHeaderDescribesRawPCM(t *testing.T) {
	volts, r := wiretest.Signal(100, 1), newRig(t, "", Pipe)
	r.feed(slices.Collect(slices.Chunk(files.EncodeWAV(volts, channels, nil, 96e3, wiretest.FullScaleVolts), 7))...)
	if wantOnClock(t, r.close(), volts, 0); r.Heard().Format.RateHz != 96e3 {
		t.Errorf("%+v", r.Heard().Format)
	}
}
