//go:build unix

package live

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"panelwatch/engine/wave"
	"panelwatch/internal/expect"
	"panelwatch/sources/wire/wiretest"
)

func TestASerialPortCarriesEveryFormatAtAnyBaudRate(t *testing.T) {
	for _, format := range everyFormat {
		port := wiretest.NewPort(t)
		s := newSource("serial://" + port.Path + "?baud=12345&format=" + format)
		sink, volts := start(t, s), wiretest.Signal(20000, 1)
		send(s, port, volts)
		awaitVolts(t, sink, volts)
	}
}

func TestAPortThatComesBackSilentDoesNotLookHealthy(t *testing.T) {
	port := wiretest.NewPort(t)
	s := newSource("serial://" + port.Path + "?format=pcm")
	sink, volts := start(t, s), wiretest.Signal(100, 1)
	send(s, port, volts)
	expect.Must(port.Write([]byte{1, 2, 3})) // the lead is pulled in the middle of a frame
	awaitVolts(t, sink, volts)

	port.Unplug()
	expect.Eventually(t, "the cause", func() bool { return strings.Contains(sink.Heard().Link().Cause, "unplugged") })
	before := len(sink.Heard().Links)
	port.Plug()
	expect.Eventually(t, "the cable to be cleared", func() bool { return !strings.Contains(sink.Heard().Link().Cause, "unplugged") })
	for _, link := range sink.Heard().Links[before-1:] {
		if link.State != wave.NoData || !sink.Heard().Broken {
			t.Fatalf("a silent port shows %+v", link)
		}
	}
	send(s, port, volts)
	awaitVolts(t, sink, append(volts, volts...))
}

func TestAThousandReconnectionsLeakNothing(t *testing.T) {
	port := wiretest.NewPort(t)
	s := newSource("serial://" + port.Path + "?format=pcm")
	sink, volts := start(t, s), wiretest.Signal(1, 1)
	inUse := func() int { return runtime.NumGoroutine() + len(expect.Must(os.ReadDir("/dev/fd"))) }
	before := inUse()
	for i := range 1001 {
		if i > 0 {
			port.Unplug()
			port.Plug()
		}
		send(s, port, volts)
		expect.Eventually(t, "the frame", func() bool { return len(sink.Heard().Runs) > i })
	}
	expect.Eventually(t, "the count", func() bool { return sink.Heard().Link().Reconnects == 1000 })
	expect.Eventually(t, "as few goroutines and descriptors as before", func() bool { return inUse() <= before })
}

func TestAPortThatCannotBeOpenedGetsOneLine(t *testing.T) {
	port, file := wiretest.NewPort(t), filepath.Join(t.TempDir(), "notes")
	expect.Must(os.Create(file)).Close()
	start(t, newSource("serial://"+port.Path+"?format=pcm"))
	for path, want := range map[string]string{port.Path: "is busy; close the program", file: "is not a serial port", file + "0": "there is no serial port"} {
		expect.Error(t, newSource("serial://"+path+"?format=pcm").Run(t.Context(), &wiretest.Sink{}), want)
	}
}

func TestAClosedPseudoTerminalIsNotOpenedAgainByNumber(t *testing.T) {
	target := expect.Must(os.Readlink(wiretest.NewPort(t).Path))
	if !isPseudoTerminal(target) {
		t.Skip("pseudo-terminals have other names here")
	}
	_, err := openSerial(expect.Must(ParseAddress("serial://"+target)), true)
	expect.Error(t, err, "name a link to it")
}
