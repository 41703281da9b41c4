package wire

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strings"
	"testing"
	"time"

	"panelwatch/engine/wave"
	"panelwatch/sources/wire/wiretest"
)

func TestFramesRegainStep(t *testing.T) {
	const boot = "ets Jun  8 2016\r\nrst:0x1 PW\xaa\xbb\x18 boot:0x13\r\n1 2 3\r\n"
	volts := wiretest.Signal(1000, 1)
	for _, query := range []string{"format=framed", "format=serialplot&checksum=1", "format=serialplot&size=120&checksum=1"} {
		for name, damage := range map[string]func([]byte) []byte{
			"half a frame":   func(p []byte) []byte { return p[:len(p)/2] },
			"a corrupt byte": func(p []byte) []byte { p[40] ^= 0x10; return p },
			"a lost byte":    func(p []byte) []byte { return slices.Delete(p, 40, 41) },
		} {
			t.Run(query+" "+name, func(t *testing.T) {
				r, sent := newRig(t, query, Serial), encode(t, query, volts)
				opening := slices.Clone(sent[7][30:])
				sent[50] = damage(sent[50])
				r.feed([]byte(boot), opening)
				r.feed(sent...)
				wantOnClock(t, r.close(), volts, packetFrames)
			})
		}
	}
}

func TestFramedStreamsEndToEndLoseNothing(t *testing.T) {
	volts, r := wiretest.Signal(200, 1), newRig(t, "format=framed", Pipe)
	r.feed(bytes.Repeat(bytes.Join(encode(t, "format=framed", volts), nil), 3))
	wantVolts(t, r.close().Volts(), slices.Repeat(volts, 3), 0)
}

func TestTextRegainsStepAndSkipsMessages(t *testing.T) {
	volts := wiretest.Signal(100, 1)
	lines := bytes.SplitAfter(bytes.Join(encode(t, "format=text", volts), nil), []byte("\n"))
	lines[20][3] = 0xF3
	lines[40] = bytes.Replace(lines[40], []byte("\n"), []byte("?"), 1)
	lines[60] = append([]byte("battery at 87 percent\n\n"), lines[60]...)
	r := newRig(t, "format=text", Serial)
	r.feed([]byte("\x00\xffboot v1.2\r\n3\r\n2\r\n1\r\n" + strings.Repeat("x", 3*maxLineBytes) + "\n0.5,0.25\n"))
	r.feed(lines...)
	wantOnClock(t, r.close(), volts, 3)
}

func TestTextAsSketchesPrintIt(t *testing.T) {
	for text, names := range map[string]string{
		"1.5,-2,3\n":                       "[]",
		"1.5, -2, 3,\r\n \r\n":             "[]",
		"1.5\t-2\t3\r":                     "[]",
		"  +1.50 -2e0   3 \n":              "[]",
		"1,5;-2;3\n":                       "[]",
		"a:1.5,b:-2,c:3\n":                 "[a b c]",
		"a: 1.5 b: -2 c: 3\n":              "[a b c]",
		"S 1 : 1.5\tS 2 : -2\tS 3 : 3\n":   "[S 1 S 2 S 3]",
		"b:-2,c:3,a:1.5\na:1.5,b:-2,c:3\n": "[a b c]",
	} {
		r := newRig(t, "format=text", Serial)
		r.feed([]byte(strings.Repeat(text, 10)))
		heard := r.close()
		if wantText(t, heard.Format.Names, names); !slices.Equal(heard.Volts()[:30], slices.Repeat([]float32{1.5, -2, 3}, 10)) {
			t.Errorf("%q gives %v", text, heard.Volts())
		}
	}

	r := newRig(t, "format=text", Datagrams)
	r.feed([]byte("left,right,top"))
	r.feed(slices.Repeat([][]byte{[]byte("1.5,nan,ovf")}, 10)...)
	heard := r.close()
	wantText(t, heard.Format.Names, "[left right top]")
	wantText(t, heard.Volts()[:3], "[1.5 0 8]")
}

// The example in docs/streams.md, whose CRC was worked out with zlib.
func TestTheDocumentedPacket(t *testing.T) {
	packet, _ := hex.DecodeString("5057010003100700400d0300e8030000c800000006000000004000c0000001cd5705")
	r := newRig(t, "format=framed", Serial)
	r.feed(packet)
	if heard := r.close(); heard.Format.RateHz != 200e3 || !slices.Equal(heard.Volts(), []float32{4, -4, 0}) {
		t.Errorf("%+v", heard)
	}
}

// sendBursts sends a second for each burst: 100 frames from its start, then heartbeats.
func sendBursts(t *testing.T, count int) packets {
	out, sent := transmitter(t, "format=framed")
	for i := range int64(count) {
		sendAll(out, i*rateHz, wiretest.Signal(100, uint64(i)))
		_ = out.EndBurst(i*rateHz + 100)
		for beat := range int64(4) {
			_ = out.Heartbeat(i*rateHz + (beat+1)*rateHz/5)
		}
	}
	return *sent
}

const burstPackets = 15

func TestBurstsEndAtOnceAndHeartbeatsKeepTheLinkUp(t *testing.T) {
	r := newRig(t, "format=framed", Serial)
	for i, packet := range sendBursts(t, 3) {
		if i%burstPackets != 12 { // a lost heartbeat loses no samples
			r.feed(packet)
		}
		if i%burstPackets >= 10 {
			if !r.Heard().Broken {
				t.Fatal("the burst was left open")
			}
			r.wait(200 * time.Millisecond)
		}
	}
	heard := r.close()
	if link := heard.Link(); len(heard.Runs) != 3 || heard.Runs[2].Start != 2*rateHz || link.LostFrames+link.Reconnects != 0 || link.Fault != "" || link.State != wave.Flowing {
		t.Errorf("%d runs, %+v", len(heard.Runs), link)
	}
}

func TestABurstThatIsLostWholeIsAFault(t *testing.T) {
	r, sent := newRig(t, "format=framed", Serial), sendBursts(t, 2)
	r.feed(sent[:burstPackets]...)
	r.feed(sent[burstPackets][:40]) // it promises more bytes than the heartbeats will bring
	r.feed(sent[burstPackets+11])
	if wantText(t, r.Heard().Link().Fault, "a hit may have been missed"); r.Heard().Link().LostFrames != 100 {
		t.Errorf("%+v", r.Heard().Link())
	}
}

func TestHeartbeatsWhoseCounterStandsStillAreNoData(t *testing.T) {
	for _, link := range []Link{Serial, Datagrams} {
		out, sent := transmitter(t, "format=framed")
		r := newRig(t, "format=framed", link)
		beat := func(counter int64) {
			_ = out.Heartbeat(counter)
			r.feed((*sent)[len(*sent)-1])
			r.wait(200 * time.Millisecond)
		}
		for i := range int64(12) {
			beat(min(i, 3) * rateHz / 5)
		}
		wantText(t, r.Heard().Link().Cause, "counter stands still")
		if beat(rateHz); r.Heard().Link().State != wave.Flowing {
			t.Errorf("once it counts again: %+v", r.Heard().Link())
		}
	}
}

func TestFramesThatTheDeviceSkipsAreLost(t *testing.T) {
	volts := wiretest.Signal(1000, 1)
	for bursts, fault := range map[bool]string{false: "", true: "a hit may have been missed"} {
		out, sent := transmitter(t, "format=framed")
		if bursts {
			_ = out.Heartbeat(0)
		}
		sendAll(out, 0, volts[:200*channels])
		sendAll(out, 900, volts[900*channels:])
		r := newRig(t, "format=framed", Serial)
		r.feed(*sent...)
		heard := r.close()
		wantOnClock(t, heard, volts, 700)
		wantText(t, heard.Link().Fault, fault)
	}
}

func TestABurstThatReachesBackPastAHeartbeatLosesNothing(t *testing.T) {
	out, sent := transmitter(t, "format=framed")
	volts, r := wiretest.Signal(300, 1), newRig(t, "format=framed", Serial)
	_ = out.Heartbeat(1000)
	sendAll(out, 900, volts)
	r.feed((*sent)[0])
	r.wait(50 * time.Millisecond)
	r.feed((*sent)[1:]...)
	heard := r.close()
	if wantVolts(t, heard.Volts(), volts, 0); heard.Link().LostFrames != 0 || heard.Link().Fault != "" {
		t.Errorf("%+v", heard.Link())
	}
}

func TestAFirmwaresMistakeIsNamedAndNotTakenForRawPCM(t *testing.T) {
	for want, mistake := range map[string]func(packet []byte){
		"fail their CRC":  func(p []byte) { slices.Reverse(p[len(p)-4:]) },
		"over 8192 bytes": func(p []byte) { slices.Reverse(p[atLength:framedHeaderBytes]) },
	} {
		r, sent := newRig(t, "format=framed", Serial), encode(t, "format=framed", wiretest.Signal(3000, 1))
		for _, packet := range sent {
			mistake(packet)
		}
		r.feed(sent...)
		wantText(t, r.Close(), want)
		wantText(t, Guess(sent, Serial), "[format:framed]")
	}
}
