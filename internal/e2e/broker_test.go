//go:build unix

package e2e

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/eclipse/paho.golang/paho"

	"panelwatch/engine/alarm"
	"panelwatch/engine/impact"
	"panelwatch/internal/expect"
	"panelwatch/sources/wire/wiretest"
)

// broker is a mosquitto on loopback. It has an open port for the test, and one
// with TLS and a password, which recorders reach through a line that can be cut.
type broker struct {
	t           testing.TB
	open, url   string
	certificate string

	mu    sync.Mutex
	cut   bool
	conns []net.Conn
}

func newBroker(h *hangar) *broker {
	t := h.t
	mosquitto, err := exec.LookPath("mosquitto")
	if err != nil {
		t.Skip("mosquitto is not installed")
	}
	open, secure, line := wiretest.FreePort(t), wiretest.FreePort(t), expect.Must(net.Listen("tcp", "127.0.0.1:0"))
	b := &broker{t: t, open: wiretest.Loopback(open), url: "mqtts://" + line.Addr().String(), certificate: filepath.Join(h.dir, "broker.pem")}
	passwords, config := filepath.Join(h.dir, "passwords"), filepath.Join(h.dir, "mosquitto.conf")
	expect.NoError(t, os.WriteFile(b.certificate, selfSigned(), 0o600), exec.Command("mosquitto_passwd", "-b", "-c", passwords, "flap", "rivet").Run(),
		os.WriteFile(config, fmt.Appendf(nil, "user root\nper_listener_settings true\nlistener %d 127.0.0.1\nallow_anonymous true\n"+
			"listener %d 127.0.0.1\ncertfile %[3]s\nkeyfile %[3]s\npassword_file %s\n",
			open, secure, b.certificate, passwords), 0o600))
	start(t, exec.Command(mosquitto, "-c", config)).await(t, "running")
	go b.relay(line, wiretest.Loopback(secure))
	t.Cleanup(func() { expect.NoError(t, line.Close()) })
	h.env = append(h.env, "PANELWATCH_MQTT_USERNAME=flap", "PANELWATCH_MQTT_PASSWORD=rivet", "PANELWATCH_MQTT_CA_FILE="+b.certificate)
	return b
}

func selfSigned() []byte {
	key := expect.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	return slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: expect.Must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: expect.Must(x509.MarshalPKCS8PrivateKey(key))}))
}

func (b *broker) relay(line net.Listener, to string) {
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	for near, err := line.Accept(); err == nil; near, err = line.Accept() {
		b.mu.Lock()
		if b.conns = append(b.conns, near); b.cut {
			_ = near.Close()
		} else if far, err := net.Dial("tcp", to); err == nil {
			go pass(near, far)
			go pass(far, near)
		}
		b.mu.Unlock()
	}
}

func (b *broker) setCut(cut bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.cut = cut
	for _, conn := range b.conns {
		_ = conn.Close()
	}
}

// inbox is what a subscriber has had, by the last word of the topic.
type inbox struct {
	t        testing.TB
	mu       sync.Mutex
	messages map[string][]string
}

func (b *broker) subscribe() *inbox {
	in := &inbox{t: b.t, messages: map[string][]string{}}
	client := paho.NewClient(paho.ClientConfig{Conn: expect.Must(net.Dial("tcp", b.open))})
	client.AddOnPublishReceived(func(m paho.PublishReceived) (bool, error) {
		in.mu.Lock()
		defer in.mu.Unlock()
		topic := filepath.Base(m.Packet.Topic)
		in.messages[topic] = append(in.messages[topic], string(m.Packet.Payload))
		return true, nil
	})
	expect.Must(client.Connect(context.Background(), &paho.Connect{CleanStart: true}))
	expect.Must(client.Subscribe(context.Background(), &paho.Subscribe{Subscriptions: []paho.SubscribeOptions{{Topic: "panelwatch/left-flap/+", QoS: 1}}}))
	b.t.Cleanup(func() { _ = client.Disconnect(&paho.Disconnect{}) })
	return in
}

func (in *inbox) had(topic string) []string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.messages[topic])
}

// await waits until the latest message on a topic has some words.
func (in *inbox) await(topic, words string) {
	in.t.Helper()
	expect.Eventually(in.t, words+" in "+topic, func() bool {
		had := in.had(topic)
		return len(had) > 0 && strings.Contains(had[len(had)-1], words)
	})
}

func TestTheBrokerGetsEveryEventThroughAnOutageAndACrash(t *testing.T) {
	h := newHangar(t)
	b := newBroker(h)
	site := b.subscribe()
	recorder, v := h.record("--publish", b.url)
	h.hit(v, impact.Danger)
	site.await("impacts", `"class":"danger"`)
	b.subscribe().await("status", `"state":"monitoring"`) // retained

	b.setCut(true)
	site.await("status", `"state":"offline"`) // the will
	h.hit(v, impact.Warning)
	b.setCut(false)
	site.await("impacts", `"class":"warning"`)

	b.setCut(true)
	h.hit(v, impact.Danger)
	recorder.kill()
	b.setCut(false)
	h.record("--publish", b.url)
	site.await("status", `"state":"monitoring"`)
	h.run("stop", h.journal)
	site.await("status", `"state":"stopped"`)
	b.subscribe().await("status", `"impacts":3`)

	var ids []int64
	for _, message := range slices.Concat(site.had("impacts"), site.had("alarms")) {
		var n alarm.Notice
		expect.NoError(t, json.Unmarshal([]byte(message), &n))
		ids = append(ids, n.ID)
	}
	slices.Sort(ids)
	if ids = slices.Compact(ids); len(ids) < 6 || ids[len(ids)-1] != int64(len(ids)) {
		t.Errorf("the site had events %v", ids)
	}
	site.await("alarms", "was not running (stopped by")
}

func TestABrokerThatRefusesOrIsNotTrustedIsAFault(t *testing.T) {
	h := newHangar(t)
	b := newBroker(h)
	good := h.env
	for setting, words := range map[string]string{"PANELWATCH_MQTT_PASSWORD=bolt": "refused the credentials", "PANELWATCH_MQTT_CA_FILE=": "certificate"} {
		h.env = append(slices.Clip(good), setting)
		recorder, v := h.record("--publish", b.url)
		h.awaitAlarm(v, words, true)
		if h.run("stop", h.journal); strings.Contains(recorder.said(), "rivet") {
			t.Error("the password was printed")
		}
	}
}
