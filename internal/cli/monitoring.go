package cli

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
	"panelwatch/internal/calibrate"
	"panelwatch/internal/journal"
	"panelwatch/internal/publish"
	"panelwatch/internal/recorder"
	"panelwatch/internal/remote"
	"panelwatch/sources"
)

// monitoringFlags are the flags that watch and record share.
type monitoringFlags struct {
	modelFlags
	journal, onAlarm, publish string
}

func (f *monitoringFlags) add(cmd *cobra.Command) {
	f.modelFlags.add(cmd)
	cmd.Flags().StringVarP(&f.journal, "journal", "j", "", "the journal `file` (default: one named after the panel, in your state folder)")
	cmd.Flags().StringVar(&f.onAlarm, "on-alarm", "", "a shell `command` to run for each alarm, with the event as JSON on its standard input")
	cmd.Flags().StringVar(&f.publish, "publish", "", "an MQTT broker's `URL`, mqtt://HOST[:PORT][/TOPIC] or mqtts://…")
}

// configure describes the recorder of a source. A live one always has a journal.
func (f *monitoringFlags) configure(spec string, needsJournal bool) (c recorder.Config, err error) {
	debug.SetGCPercent(50) // most of the heap is waveforms, which the default would double
	if c.Model, err = f.loadFor(spec); err != nil {
		return c, err
	}
	c.Live, c.Journal, c.OnAlarm = sources.IsLive(spec), f.journal, f.onAlarm
	c.Identity = remote.Identity{Source: spec, Model: digest([]any{c.Model.ID, c.Model.Panel}), OnAlarm: digest(f.onAlarm), Publish: digest(f.publish)}
	c.SaveReference = func(capture *wave.Capture, at panel.Point) (string, error) {
		return calibrate.SaveReference(cmp.Or(f.modelPath, f.panelPath, spec), c.Model, capture, at)
	}

	// A replay must not pass for the panel itself, in its journal or at the broker.
	name := c.Model.Panel.Name
	if !c.Live {
		name = "replay of " + name
	}
	if f.publish != "" {
		if c.Broker, err = publish.ParseBroker(f.publish, "panelwatch/"+journal.Slug(c.Model.Panel.Aircraft+" "+name)); err != nil {
			return c, usageError{err}
		}
	}
	if c.Journal == "" && (c.Live || needsJournal || c.Broker != nil) {
		if c.Journal, err = journal.DefaultPath(name, c.Model.Panel); err != nil {
			return c, err
		}
	}
	if c.Journal != "" {
		if c.Journal = journal.Resolve(c.Journal); c.Journal == journal.Resolve(spec) {
			return c, usagef("a journal cannot be replayed into itself; name another with --journal")
		}
	}
	return c, nil
}

// digest stands for a value in a comparison. That of empty text is empty.
func digest(value any) string {
	if value == "" {
		return ""
	}
	text, _ := json.Marshal(value) // text, and panels that have been validated
	return fmt.Sprintf("%x", sha256.Sum256(text))
}
