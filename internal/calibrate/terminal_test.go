//go:build unix

package calibrate_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"panelwatch/engine/guide"
	"panelwatch/engine/model"
	"panelwatch/engine/panel"
	"panelwatch/internal/cli"
	"panelwatch/internal/ptytest"
	"panelwatch/sources/plate"
	"panelwatch/sources/wire/wiretest"
)

// The test binary stands in for panelwatch.
func TestMain(m *testing.M) {
	if os.Getenv("AS_PANELWATCH") != "" {
		os.Exit(cli.Main())
	}
	os.Exit(m.Run())
}

func panelwatch(folder string, args ...string) *exec.Cmd {
	self, _ := os.Executable()
	cmd := exec.Command(self, args...)
	cmd.Dir, cmd.Env = folder, []string{"AS_PANELWATCH=1"}
	return cmd
}

// device streams the rig over loopback in real time, with the hits that it is given.
func device(t *testing.T) (url string, hits chan<- plate.Hit) {
	t.Helper()
	link, err := net.Dial("udp", wiretest.FreeUDP(t))
	if err != nil {
		t.Fatal(err)
	}
	queue := make(chan plate.Hit, 1)
	go func() {
		defer link.Close()
		const samples = 6 * 960 // 10 ms
		for tick := time.Tick(10 * time.Millisecond); t.Context().Err() == nil; <-tick {
			volts := make([]float32, samples)
			select {
			case hit := <-queue:
				ring := rig.Record(hit).Volts
				for i := range ring[:samples] { // fades out, as the recording stops short
					ring[len(ring)-1-i] *= float32(i) / samples
				}
				volts = slices.Concat(ring, make([]float32, 15*samples))
			default:
			}
			for block := range slices.Chunk(volts, samples) {
				var packet []byte
				for _, v := range block {
					counts := float64(v)*3276 + 4*rand.NormFloat64()
					packet = binary.LittleEndian.AppendUint16(packet, uint16(int16(min(max(counts, -32768), 32767))))
				}
				_, _ = link.Write(packet) // refused while nothing listens
				if len(volts) > samples {
					<-tick
				}
			}
		}
	}()
	return fmt.Sprintf("udp://%s?format=pcm&channels=6&rate=96000", link.RemoteAddr()), queue
}

func TestAPanelIsCalibratedOnATerminal(t *testing.T) {
	folder := t.TempDir()
	if out, err := panelwatch(folder, "init").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	url, hits := device(t)
	places, _ := guide.Grid{}.Places(rig.Panel)
	open := func() *ptytest.Terminal {
		return ptytest.Start(t, panelwatch(folder, "calibrate", url, "--panel", "panel.toml", "-o", "flap.model"), 80, 24)
	}
	term := open()
	asked := func(i int) { term.WaitFor("TAP at " + guide.Step{At: places[i]}.Place()) }

	asked(0)
	hits <- plate.Hit{At: panel.Point{XMM: 200, YMM: 130}}
	term.WaitFor("TAP AGAIN at x 80, y 53 mm", "Rejected: it seems", "k keep it anyway")
	hits <- plate.Hit{At: places[0]}
	asked(1)
	term.Type("s")
	asked(2)
	term.Type("u")
	for i := 1; i < 4; i++ {
		asked(i)
		hits <- plate.Hit{At: places[i]}
	}
	asked(4)
	term.HangUp()
	term.Wait()

	term = open()
	term.WaitFor("Resuming from the 4")
	for i := 4; i < 9; i++ {
		asked(i)
		hits <- plate.Hit{At: places[i]}
	}
	term.WaitFor("flap.model saved", " 9 places", "9 of 35 done")
	term.Type("d")
	term.WaitFor("Add drops")
	term.Type("100 g\t5 cm\r")
	term.WaitFor("DROP 100 g from 50 mm at x 80, y 53 mm")
	for _, size := range [][2]int{{1, 1}, {20, 5}, {200, 60}} {
		term.Resize(size[0], size[1])
	}
	term.WaitFor("9 of 44 done")
	term.Type("q")
	term.WaitFor("Wrote flap.model from 9 places")
	if status := term.Wait(); status != 0 || !term.Restored() {
		t.Errorf("exit status %d, terminal restored %v", status, term.Restored())
	}

	out, err := panelwatch(folder, "train", "flap-references/references.csv", "--panel", "panel.toml", "-o", "again.model").CombinedOutput()
	if err != nil || strings.Contains(string(out), "not used") {
		t.Fatalf("%v: %s", err, out)
	}
	m, err := model.Load(filepath.Join(folder, "flap.model"))
	if err != nil {
		t.Fatal(err)
	}
	if got := meanErrorMM(m); got > 10 {
		t.Errorf("the model is %.1f mm off", got)
	}
}
