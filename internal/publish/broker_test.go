package publish

import (
	"strings"
	"testing"

	"panelwatch/engine"
	"panelwatch/engine/alarm"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
)

// Parsing connects to nothing. The end-to-end tests publish to a real broker.
func TestParseBroker(t *testing.T) {
	t.Setenv(envPassword, "hunter2")
	for address, want := range map[string]string{
		"mqtt://127.0.0.1":                         "127.0.0.1:1883/panelwatch/flap",
		"MQTTS://broker.invalid/hangar/3/":         "broker.invalid:8883/hangar/3",
		"mqtt://[::1]:1884":                        "[::1]:1884/panelwatch/flap",
		"mqtt://broker.invalid?password=cleartext": "broker.invalid:1883/panelwatch/flap",
		"mqtt://broker.invalid":                    "unencrypted",
		"mqtts://me:hunter2@broker.invalid":        "not in the URL",
		"mqtt://me:hunter2%@broker.invalid":        "--publish takes",
		"mqtts://broker.invalid?password=hunter2":  "the only option",
		"broker.invalid:1883":                      "--publish takes",
		"mqtt://localhost/hangar/#":                "cannot hold",
		"mqtt://localhost/+/flap":                  "cannot hold",
	} {
		broker, err := ParseBroker(address, "panelwatch/flap")
		if err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2")) || err == nil && broker.name() != want {
			t.Errorf("%s gives %+v, %v; want %s", address, broker, err, want)
		}
	}
	t.Setenv(envCA, "broker_test.go")
	if _, err := ParseBroker("mqtts://localhost", ""); err == nil || !strings.Contains(err.Error(), "no PEM certificate") {
		t.Errorf("with a bad authority: %v", err)
	}
}

func TestTheStatusSaysMonitoringOnlyWhenAHitWouldBeSeen(t *testing.T) {
	for _, c := range []struct {
		link wave.Link
		open []alarm.Blind
		want string
	}{
		{wave.Link{State: wave.Flowing}, nil, monitoring},
		{wave.Link{State: wave.Waiting}, nil, blind},
		{wave.Link{State: wave.Flowing}, []alarm.Blind{{Cause: "too few sensors"}}, blind},
		{wave.Link{State: wave.Flowing, Fault: "the channels appear to have rotated"}, nil, blind},
	} {
		s := &engine.Snapshot{Panel: &panel.Panel{}, Link: c.link, Alarms: alarm.State{Blind: c.open}}
		if got := statusOf(s).State; got != c.want {
			t.Errorf("%+v is %s", c, got)
		}
	}
}
