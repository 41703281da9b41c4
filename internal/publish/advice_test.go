package publish

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http/httptest"
	"testing"

	"github.com/eclipse/paho.golang/paho"

	"panelwatch/internal/expect"
)

type namedOutbox struct{ Outbox }

func (namedOutbox) Path() string { return "flap.journal" }

func TestAFailedConnectionSaysWhatToCheck(t *testing.T) {
	// Any TLS server will do, as no client gets as far as MQTT.
	server := httptest.NewUnstartedServer(nil)
	server.TLS = &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}
	server.StartTLS()
	defer server.Close()
	trusted := x509.NewCertPool()
	trusted.AddCert(server.Certificate())
	failure := func(config *tls.Config) error {
		p := &publisher{broker: &Broker{address: server.Listener.Addr().String(), tls: config}, outbox: namedOutbox{}}
		return p.session(t.Context(), nil)
	}
	for want, config := range map[string]*tls.Config{
		"needs mqtts://":             nil,
		envCA:                        {RootCAs: x509.NewCertPool()},
		"the name on":                {RootCAs: trusted, ServerName: "broker.invalid"},
		"needs a client certificate": {RootCAs: trusted},
		"trusts the certificate":     {RootCAs: trusted, Certificates: server.TLS.Certificates},
		"any client certificate":     {RootCAs: trusted, MaxVersion: tls.VersionTLS12},
	} {
		expect.Error(t, failure(config), want)
	}
	expect.Error(t, explainDial(&net.OpError{Op: "dial", Err: io.EOF}), "that the broker is running")
	expect.Error(t, explainPublish("wing/status", &paho.PublishResponse{ReasonCode: notAuthorised}, io.EOF), "forbids writing to wing/status")
}
