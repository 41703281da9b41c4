package live

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"panelwatch/engine/wave"
	"panelwatch/internal/expect"
	"panelwatch/sources/wire"
	"panelwatch/sources/wire/wiretest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newSource(url string) *Source {
	address := expect.Must(ParseAddress(url))
	settings := expect.Must(address.Settings())
	settings.FullScaleVolts = wiretest.FullScaleVolts
	settings.Assume(wiretest.Channels, wiretest.RateHz)
	return &Source{Address: address, Settings: settings, retry: time.Millisecond}
}

// start runs a source until the test ends, and returns once its port is open.
func start(t *testing.T, s *Source) *wiretest.Sink {
	sink, done := &wiretest.Sink{}, make(chan error, 1)
	go func() { done <- s.Run(t.Context(), sink) }()
	t.Cleanup(func() {
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("the source ended with %v", err)
		}
	})
	expect.Eventually(t, "the port to open", func() bool { return len(sink.Heard().Links) > 0 || len(done) > 0 })
	return sink
}

func send(s *Source, w io.Writer, volts []float32) {
	if err := expect.Must(wire.NewTransmitter(s.Settings, w)).Send(wave.Block{Volts: volts}); err != nil {
		panic(err)
	}
}

func awaitVolts(t *testing.T, sink *wiretest.Sink, want []float32) {
	t.Helper()
	expect.Eventually(t, "the samples", func() bool { return len(sink.Heard().Volts()) >= len(want) })
	if !slices.Equal(sink.Heard().Volts(), want) {
		t.Fatal("the samples changed on the way")
	}
}

// everyFormat sends text as counts, so that each format carries the signal exactly.
var everyFormat = []string{"pcm", "text&sample=s16", "serialplot", "framed"}

func TestUDPCarriesEveryFormatAndOutlivesItsSender(t *testing.T) {
	for _, format := range append(everyFormat, "rtp") {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			s := newSource("udp://" + wiretest.FreeUDP(t) + "?format=" + format)
			sink, volts := start(t, s), wiretest.Signal(1000, 1)
			for run := 1; run <= 2; run++ {
				socket := expect.Must(s.Address.Dial(nil))
				defer socket.Close()
				send(s, socket, volts)
				awaitVolts(t, sink, slices.Repeat(volts, run))
				expect.Eventually(t, "NO DATA", func() bool { return sink.Heard().Link().State == wave.NoData })
			}
		})
	}
}

func TestFromKeepsOtherHostsOut(t *testing.T) {
	place := wiretest.FreeUDP(t)
	s := newSource("udp://" + place + "?format=pcm&from=127.0.0.2")
	wanted, err := net.DialUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 2)}, expect.Must(net.ResolveUDPAddr("udp", place)))
	if err != nil {
		t.Skip("this system has only one loopback address")
	}
	defer wanted.Close()
	sink, unwanted := start(t, s), expect.Must(s.Address.Dial(nil))
	defer unwanted.Close()
	send(s, unwanted, wiretest.Signal(500, 2))
	send(s, wanted, wiretest.Signal(500, 1))
	awaitVolts(t, sink, wiretest.Signal(500, 1))
}

func TestStandardInputIsHeldBackAndNeverDropped(t *testing.T) {
	volts := wiretest.Signal(2*pipeInboxBytes/2/wiretest.Channels, 1)
	for _, format := range everyFormat {
		s, sink, data := newSource("-?format="+format), &wiretest.Sink{}, &bytes.Buffer{}
		send(s, data, volts)
		s.stdin = data
		if err := s.Run(t.Context(), sink); err != nil || !sink.Heard().Broken {
			t.Fatalf("%s: %v", format, err)
		}
		awaitVolts(t, sink, volts)
	}
}

func TestAnInterruptDoesNotWaitForStandardInput(t *testing.T) {
	s := newSource("-")
	r, w := io.Pipe()
	t.Cleanup(func() { w.Close() })
	s.stdin = r
	sink := start(t, s)
	send(s, w, wiretest.Signal(10, 1))
	awaitVolts(t, sink, wiretest.Signal(10, 1))
}

func TestWhatCannotWorkGetsOneLine(t *testing.T) {
	for url, want := range map[string]string{
		"tcp://127.0.0.1:1":             "use udp://HOST:PORT",
		"udp://127.0.0.1?format=rtp":    "names no port",
		"udp://127.0.0.1:99999":         "names no port",
		"udp://127.0.0.1:1?from=daq":    "not the sender's IP address",
		"serial://?format=pcm":          "names no port",
		"serial://COM3?baud=fast":       "such as 921600",
		"serial://COM3?rate=1&RATE=2":   "twice",
		"serial://COM3?rate=1;format=x": "cannot be read",
	} {
		_, err := ParseAddress(url)
		expect.Error(t, err, want)
	}

	s := newSource("udp://" + wiretest.FreeUDP(t) + "?format=rtp")
	start(t, s)
	expect.Error(t, s.Run(t.Context(), &wiretest.Sink{}), "is busy; stop the program")

	for input, want := range map[string]string{"": "nothing has arrived", "hello\n": "is not format=framed"} {
		s = newSource("-?format=framed")
		s.stdin = strings.NewReader(input)
		expect.Error(t, s.Run(t.Context(), &wiretest.Sink{}), want)
	}
}

func TestPortsAsPeopleWriteThem(t *testing.T) {
	for url, want := range map[string]string{
		"serial:///dev/ttyACM0?Baud=9600": "/dev/ttyACM0", "serial://dev/ttyACM0": "/dev/ttyACM0",
		"serial://COM3": "COM3", "serial:///com12": "com12", "UDP://@:5004/": ":5004", "rtp://[::1]:5004": "[::1]:5004",
	} {
		if got := expect.Must(ParseAddress(url)).place; got != want {
			t.Errorf("%s is %q, want %q", url, got, want)
		}
	}
}

func FuzzAddress(f *testing.F) {
	for _, url := range []string{"-", "udp://:5004?format=rtp&from=::1", "serial:///dev/ttyACM0?baud=921600&format=text&rate=8k"} {
		f.Add(url)
	}
	f.Fuzz(func(t *testing.T, url string) {
		if a, err := ParseAddress(url); err == nil {
			again, err := ParseAddress(a.with(map[string]string{"format": "pcm"}))
			if err != nil && !strings.Contains(url, "%") || err == nil && again.place != a.place {
				t.Errorf("the URL suggested for %q is %+v, %v", url, again, err)
			}
		}
	})
}

func TestAPortIsListedByItsLastingName(t *testing.T) {
	folder := expect.Must(filepath.EvalSymlinks(t.TempDir()))
	port, link := filepath.Join(folder, "ttyACM0"), filepath.Join(folder, "by-id", "usb-DAQ")
	if err := errors.Join(os.WriteFile(port, nil, 0o600), os.Mkdir(filepath.Dir(link), 0o700), os.Symlink(port, link)); err != nil {
		t.Skip(err)
	}
	want := []Port{{port, "serial://" + link}, {"COM3", "serial://COM3"}}
	if got := withLastingNames([]string{port, "COM3"}, filepath.Dir(link)); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestInspectSaysWhatArrivesAndWhatIsWrong(t *testing.T) {
	for _, c := range []struct{ sent, asked, want string }{
		{"rtp&sample=L24", "", "format=rtp&channels=6&rate=RATE&sample=L24"},
		{"rtp", "?format=rtp&channels=8&rate=48k", "that is 6 channels"},
		{"pcm", "?format=framed", "format=pcm&channels=6"},
		{"text&sample=u10", "", "such as sample=u10"},
		{"framed", "?format=framed", "Format:framed Channels:6"},
	} {
		t.Run(c.sent+c.asked, func(t *testing.T) {
			t.Parallel()
			url := "udp://" + wiretest.FreeUDP(t)
			s := newSource(url + "?format=" + c.sent)
			socket, found := expect.Must(s.Address.Dial(nil)), make(chan *Findings, 1)
			defer socket.Close()
			go func() {
				found <- expect.Must(Inspect(t.Context(), expect.Must(ParseAddress(url+c.asked)), 2*time.Second))
			}()
			out, volts := expect.Must(wire.NewTransmitter(s.Settings, socket)), wiretest.Signal(960, 1)
			for start := int64(0); len(found) == 0; start += 960 {
				_ = out.Send(wave.Block{Start: start, Volts: volts})
				time.Sleep(20 * time.Millisecond)
			}
			if got := fmt.Sprintf("%+v", <-found); !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %q", got, c.want)
			}
		})
	}
}
