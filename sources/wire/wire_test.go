package wire

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"panelwatch/engine/wave"
	"panelwatch/sources/wire/wiretest"
)

// queries covers each format, with each kind of sample and option.
var queries = []string{
	"format=pcm", "format=pcm&sample=s24be", "format=pcm&sample=u16", "format=pcm&sample=s32le", "format=pcm&sample=u18",
	"format=pcm&sample=f32le", "format=pcm&sample=f64be&scale=0.001",
	"format=rtp", "format=rtp&sample=L24",
	"format=text", "format=text&sample=s16", "format=text&sample=u16",
	"format=serialplot", "format=serialplot&size=word&checksum=true&sample=s16be", "format=serialplot&size=24&sync=0x55 0xAA 0x01",
	"format=framed", "format=framed&sample=u20", "format=framed&sample=f32",
}

func TestEveryFormatCrossesEveryLinkHoweverItIsCutUp(t *testing.T) {
	volts := wiretest.Signal(1000, 1)
	for _, query := range queries {
		for _, link := range []Link{Serial, Datagrams, Pipe} {
			if strings.Contains(query, "rtp") && link != Datagrams {
				continue
			}
			t.Run(fmt.Sprint(query, " ", link), func(t *testing.T) {
				r, sent := newRig(t, query, link), encode(t, query, volts)
				if link == Datagrams {
					r.feed(sent...)
				}
				random := rand.New(rand.NewPCG(1, 2))
				for rest := bytes.Join(sent, nil); len(rest) > 0 && link != Datagrams; {
					n := min(1+random.IntN(1<<random.IntN(9)), len(rest))
					r.feed(rest[:n])
					rest = rest[n:]
				}
				heard := r.close()
				wantOnClock(t, heard, volts, 0)
				if f := heard.Format; len(heard.Runs) != 1 || !heard.Broken || !f.Live || f.RateHz != rateHz || heard.Link().Fault != "" {
					t.Errorf("%d runs of %+v, link %+v", len(heard.Runs), f, heard.Link())
				}
			})
		}
	}
}

func TestANarrowConverterClipsAtItsOwnLimits(t *testing.T) {
	for query, data := range map[string]string{
		"format=pcm&sample=u12&channels=3": strings.Repeat("\x00\x00\x00\x08\xff\x0f", 8),
		"format=pcm&sample=s12&channels=3": strings.Repeat("\x00\xf8\x00\x00\xff\x07", 8),
		"format=text&sample=u10":           strings.Repeat("0,512,1023\r\n", 8),
	} {
		r := newRig(t, query, Serial)
		r.feed([]byte(data))
		heard := r.close()
		if v, clip := heard.Volts(), heard.Format.ClipVolts[0]; v[0] != -8 || v[1] != 0 || v[2] < clip || clip < 7.9 {
			t.Errorf("%s gives %v, clipping at %g V", query, v[:3], clip)
		}
	}
}

func TestValuesThatAreNotNumbersNeverPass(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	r := newRig(t, "format=pcm&sample=f32le&scale=1", Serial)
	r.feed(encode(t, "format=pcm&sample=f32le&scale=1", []float32{1, 2, 3, 4, 5, 6, nan, inf, -inf, 1e30, 5, 6})...)
	wantVolts(t, r.close().Volts()[channels:], []float32{1, 8, -8, 8000, 5, 6}, 0)
}

func TestSilenceEndsAHitThenShowsNoDataAndTheClockRunsOn(t *testing.T) {
	for _, name := range Formats() {
		t.Run(name, func(t *testing.T) {
			volts, r := wiretest.Signal(1000, 1), newRig(t, "format="+name, Datagrams)
			if r.wait(firstWait - time.Second); r.Heard().Link().State != wave.Waiting {
				t.Fatalf("at first: %+v", r.Heard().Link())
			}
			if r.wait(2 * time.Second); r.Heard().Link().State != wave.NoData {
				t.Fatalf("with nothing ever: %+v", r.Heard().Link())
			}
			r.feed(encode(t, "format="+name, volts)...)
			r.wait(300 * time.Millisecond)
			if wantOnClock(t, r.Heard(), volts, 0); !r.Heard().Broken || r.Heard().Link().State != wave.Flowing {
				t.Fatalf("after 0.3 s: broken %v, %+v", r.Heard().Broken, r.Heard().Link())
			}
			r.wait(2700 * time.Millisecond)
			wantText(t, r.Heard().Link(), "no data the device has stopped")
			r.feed(encode(t, "format="+name, volts)...) // a device that has restarted
			r.wait(300 * time.Millisecond)

			heard := r.close()
			if wantVolts(t, heard.Volts(), slices.Concat(volts, volts), 1e-5); len(heard.Runs) != 2 || heard.Link().Reconnects != 1 {
				t.Fatalf("%d runs, %+v", len(heard.Runs), heard.Link())
			}
			if startS := float64(heard.Runs[1].Start) / rateHz; math.Abs(startS-3) > 0.3 {
				t.Errorf("the clock resumed at %.2f s, want 3", startS)
			}
			for _, link := range heard.Links {
				if strings.Contains(link.Cause, "format") {
					t.Errorf("good data was blamed: %s", link.Cause)
				}
			}
		})
	}
}

func TestAStalledProcessDoesNotBlameTheLink(t *testing.T) {
	volts, r := wiretest.Signal(100, 1), newRig(t, "format=pcm", Serial)
	sent := encode(t, "format=pcm", volts)
	r.feed(sent[:5]...)
	r.tick(time.Minute)
	r.feed(sent[5:]...)
	if heard := r.close(); len(heard.Runs) != 1 {
		t.Errorf("%d runs", len(heard.Runs))
	}
}

func TestBytesThatGiveNoSamplesNeverLookHealthy(t *testing.T) {
	for _, name := range []string{"rtp", "text", "serialplot", "framed"} {
		r := newRig(t, "format="+name, Datagrams)
		r.feed(encode(t, "format="+name, wiretest.Signal(1000, 1))...)
		for range 20 {
			r.feed([]byte("\xfe\x00watchdog reset\n"))
			r.wait(100 * time.Millisecond)
		}
		wantText(t, r.Heard().Link(), "no data what")
	}
}

func TestAWrongRateIsAFault(t *testing.T) {
	for query, want := range map[string]string{"format=pcm&rate=4000": "", "format=pcm&rate=5000": "arrive at 4000 S/s, not 5000"} {
		r := newRig(t, query, Serial)
		for block := range slices.Chunk(bytes.Join(encode(t, query, wiretest.Signal(50000, 1)), nil), 100*2*channels) {
			r.Receive(block, netip.AddrPort{})
			r.tick(25 * time.Millisecond)
		}
		wantText(t, r.Heard().Link().Fault, want)
	}
}

func TestAStreamThatStopsIsNotAtTheWrongRate(t *testing.T) {
	const query, blockBytes = "format=pcm&rate=4000", 100 * 2 * channels // 25 ms
	sent := bytes.Join(encode(t, query, wiretest.Signal(48000, 1)), nil)
	for blocks := 360; blocks < 480; blocks += 2 {
		r := newRig(t, query, Serial)
		for block := range slices.Chunk(sent[:blocks*blockBytes], blockBytes) {
			r.Receive(block, netip.AddrPort{})
			r.tick(25 * time.Millisecond)
		}
		r.wait(2 * time.Second)
		wantText(t, r.Heard().Link().Fault, "")
	}
}

func TestSettingsThatDoNotFitTheDeviceEndTheSource(t *testing.T) {
	for _, c := range []struct{ sent, heard, want string }{
		{"format=rtp", "format=rtp&channels=8", "that is 6 channels, so set channels=6"},
		{"format=rtp&sample=L24", "format=rtp", "set sample=L24 or channels=9"},
		{"format=text", "format=text&channels=8", "sends 6 channels, not 8"},
		{"format=text&sample=u10", "format=text", "whole numbers, so not volts"},
		{"format=framed", "format=framed&channels=8", "sends 6 channels, not 8"},
		{"format=framed", "format=framed&rate=96k", "samples at 48000 S/s, not 96000"},
		{"format=serialplot", "format=serialplot&size=20", "not a multiple of the 12 bytes"},
	} {
		r := newRig(t, c.heard, Datagrams)
		r.feed(encode(t, c.sent, wiretest.Signal(1000, 1))...)
		r.wait(100 * time.Millisecond)
		if wantText(t, r.err, c.want); len(r.Heard().Runs) > 0 {
			t.Errorf("%s let samples through", c.heard)
		}
	}
}

func TestALeadThatIsPutBackStaysTheCause(t *testing.T) {
	packets, r := encode(t, "format=pcm", wiretest.Signal(1000, 1)), newRig(t, "format=pcm", Serial)
	r.feed(packets...)
	r.Unplug("unplugged")
	r.wait(3 * time.Second)
	r.Plug()
	r.wait(time.Second / 4)
	wantText(t, r.Heard().Link().Cause, "unplugged")
	r.wait(time.Second)
	wantText(t, r.Heard().Link().Cause, "stopped sending")
}

func TestADeviceThatComesBackChangedIsWaitedOut(t *testing.T) {
	for _, name := range []string{"rtp", "text", "framed"} {
		volts, r := wiretest.Signal(1000, 1), newRig(t, "format="+name, Datagrams)
		r.feed(encode(t, "format="+name, volts)...)
		r.wait(2 * time.Second)
		r.feed(encode(t, "channels=4&format="+name, slices.Repeat(volts, 16))...)
		wantText(t, r.Heard().Link(), "channels=4")
		r.wait(2 * time.Second)
		r.feed(encode(t, "format="+name, volts)...)
		r.wait(time.Second / 2)
		wantVolts(t, r.close().Volts(), slices.Concat(volts, volts), 1e-5)
	}
}

func TestMistypedOptionsNameTheRemedy(t *testing.T) {
	for query, want := range map[string]string{
		"rate=1":                       "names no format",
		"format=mp3":                   "use one of pcm, rtp",
		"format=rtp":                   "only over UDP",
		"format=pcm&chanels=6":         `no option "chanels"; it takes channels`,
		"format=pcm&channels=65":       "from 1 to 64",
		"format=pcm&rate=NaN":          "write it like 200000",
		"format=pcm&sample=s40":        "no sample type",
		"format=pcm&scale=2":           "for text and floats",
		"format=text&scale=-1":         "write it like 1",
		"format=serialplot&sync=A":     "bytes in hex",
		"format=serialplot&size=0":     "byte, word",
		"format=serialplot&checksum=x": "true or false",
	} {
		_, err := parse(query, Serial)
		wantText(t, err, want)
	}
}

func TestGuessNamesWhatWasSent(t *testing.T) {
	for query, want := range map[string]string{
		"format=pcm":                             "channels:6 format:pcm sample:s16le",
		"format=pcm&sample=s24be":                "channels:6 format:pcm sample:s24be",
		"format=pcm&sample=f32le":                "channels:6 format:pcm sample:f32le",
		"format=rtp":                             "channels:6 format:rtp sample:L16",
		"format=rtp&sample=L24":                  "channels:6 format:rtp sample:L24",
		"format=text":                            "[format:text]",
		"format=framed":                          "[format:framed]",
		"format=serialplot&size=word&checksum=1": "channels:6 checksum:true format:serialplot sample:s16le size:word",
	} {
		volts := wiretest.Signal(3000, 1)
		for i := range volts {
			volts[i] *= 1.2345 // so that the low bytes of wide samples are not empty
		}
		wantText(t, Guess(encode(t, query, volts), Datagrams), want)
	}
	noise := make([]byte, 20000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	if guess := Guess([][]byte{noise}, Serial); guess != nil {
		t.Errorf("noise looks like %v", guess)
	}
}
