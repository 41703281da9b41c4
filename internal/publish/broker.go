// Package publish sends a journal's events to an MQTT 5 broker, in order and at
// least once, beside a retained status that a last will overwrites. The journal
// is the queue, so an outage or a restart loses nothing.
package publish

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"github.com/eclipse/paho.golang/packets"
)

// The environment variables that hold credentials.
const (
	envUsername = "PANELWATCH_MQTT_USERNAME"
	envPassword = "PANELWATCH_MQTT_PASSWORD"
	envCA       = "PANELWATCH_MQTT_CA_FILE"
	envCert     = "PANELWATCH_MQTT_CERT_FILE"
	envKey      = "PANELWATCH_MQTT_KEY_FILE"
)

// Broker is where to publish, and as whom.
type Broker struct {
	address            string
	topic              string      // the start of every topic
	tls                *tls.Config // nil for plain TCP
	username, password string
}

// ParseBroker reads mqtt://HOST[:PORT][/TOPIC] or mqtts://…, and the credentials
// in the environment. Its errors never quote the URL, which may hold a password.
func ParseBroker(address, defaultTopic string) (*Broker, error) {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "mqtt" && u.Scheme != "mqtts":
		return nil, errors.New("--publish takes mqtt://HOST[:PORT][/TOPIC], or mqtts://… for TLS")
	case u.User != nil:
		return nil, fmt.Errorf("other users can read a command line, so give the broker's credentials in %s and %s, not in the URL", envUsername, envPassword)
	case strings.ContainsAny(u.Path, "+#\x00") || strings.HasPrefix(u.Path, "/$") || strings.Contains(address, "#"):
		return nil, errors.New("an MQTT topic cannot hold + or #, or start with $; change the path in --publish")
	case u.RawQuery != "" && u.RawQuery != "password=cleartext":
		return nil, errors.New("the only option that --publish takes is ?password=cleartext")
	}
	b := &Broker{
		address: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"mqtt": "1883", "mqtts": "8883"}[u.Scheme])),
		topic:   cmp.Or(strings.Trim(u.Path, "/"), defaultTopic), username: os.Getenv(envUsername), password: os.Getenv(envPassword),
	}
	if u.Scheme == "mqtts" {
		b.tls, err = tlsFromEnvironment()
		return b, err
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	if b.password != "" && u.RawQuery == "" && !ip.IsLoopback() && u.Hostname() != "localhost" {
		return nil, fmt.Errorf("mqtt:// would send %s unencrypted; use mqtts://, or add ?password=cleartext to the URL", envPassword)
	}
	return b, nil
}

func tlsFromEnvironment() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if path := os.Getenv(envCA); path != "" {
		pem, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("%w; correct %s", err, envCA)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no PEM certificate; correct %s", path, envCA)
		}
	}
	if path := os.Getenv(envCert); path != "" {
		certificate, err := tls.LoadX509KeyPair(path, cmp.Or(os.Getenv(envKey), path))
		if err != nil {
			return nil, fmt.Errorf("cannot load the client's certificate: %w; correct %s and %s", err, envCert, envKey)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}

// name identifies the broker and topic in the journal and in messages.
func (b *Broker) name() string { return b.address + "/" + b.topic }

func (b *Broker) dial(ctx context.Context) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: answerLimit}
	if b.tls == nil {
		return dialer.DialContext(ctx, "tcp", b.address)
	}
	conn, err := (&tls.Dialer{NetDialer: dialer, Config: b.tls}).DialContext(ctx, "tcp", b.address)
	if err != nil {
		return nil, err
	}
	// A packet is several writes to a TLS connection, which a ping could come between.
	return packets.NewThreadSafeConn(conn), nil
}
