package cli

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/term"
)

// progress shows long work on standard error: a bar that is redrawn on a
// terminal, and elsewhere a line as each stage begins.
type progress struct {
	mutex sync.Mutex
	stage string
	drawn time.Time
}

// show may be called from any goroutine, and as often as is convenient.
func (p *progress) show(stage string, done, total int) {
	const width, interval = 24, 100 * time.Millisecond
	p.mutex.Lock()
	defer p.mutex.Unlock()
	began := stage != p.stage
	p.stage = stage
	switch {
	case !began && time.Since(p.drawn) < interval:
	case term.IsTerminal(os.Stderr.Fd()):
		share := min(float64(done)/float64(max(total, 1)), 1)
		fmt.Fprintf(os.Stderr, "\r\x1b[K[%-*s] %3.0f%% %s", width, strings.Repeat("#", int(share*width)), 100*share, stage)
		p.drawn = time.Now()
	case began:
		fmt.Fprintf(os.Stderr, "%s...\n", stage)
	}
}

// clear takes the bar off the screen.
func (p *progress) clear() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if !p.drawn.IsZero() {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
	p.drawn = time.Time{}
}
