package publish

import (
	"crypto/x509"
	"errors"
	"fmt"
	"net"

	"github.com/eclipse/paho.golang/paho"
)

// The reason codes of MQTT 5 that have a remedy of their own.
const (
	badCredentials = 0x86
	notAuthorised  = 0x87
)

// explainDial adds a remedy to a failure to reach the broker, or to agree on TLS.
func explainDial(err error) error {
	var network *net.OpError
	switch {
	case errors.As(err, &network) && network.Op == "dial":
		return fmt.Errorf("%w (check the address, and that the broker is running)", err)
	case errors.As(err, new(x509.UnknownAuthorityError)):
		return fmt.Errorf("%w (name the site's authority in %s)", err, envCA)
	case errors.As(err, new(x509.HostnameError)):
		return fmt.Errorf("%w (give --publish the name on the broker's certificate)", err)
	case errors.As(err, new(x509.CertificateInvalidError)):
		return fmt.Errorf("%w (check the broker's certificate, and this computer's clock)", err)
	}
	return fmt.Errorf("%w (check that the port takes TLS, and any client certificate in %s)", err, envCert)
}

// explainConnect adds a remedy to a failed CONNECT. Under TLS 1.3 a broker
// refuses a client's certificate only after the handshake, by hanging up.
func (b *Broker) explainConnect(answer *paho.Connack, err error) error {
	switch {
	case answer != nil && (answer.ReasonCode == badCredentials || answer.ReasonCode == notAuthorised):
		return fmt.Errorf("it refused the credentials (check %s and %s)", envUsername, envPassword)
	case answer != nil || err == nil:
		return err
	case b.tls == nil:
		return errors.New("it did not accept the connection (check that it speaks MQTT 5, and whether the port needs mqtts://)")
	case len(b.tls.Certificates) == 0:
		return fmt.Errorf("it did not accept the connection (check that it speaks MQTT 5, and whether it needs a client certificate in %s)", envCert)
	}
	return fmt.Errorf("it did not accept the connection (check that it speaks MQTT 5, and trusts the certificate in %s)", envCert)
}

// explainPublish adds a remedy to a message that the broker's rules forbid.
func explainPublish(topic string, answer *paho.PublishResponse, err error) error {
	if answer != nil && answer.ReasonCode == notAuthorised {
		return fmt.Errorf("it forbids writing to %s (allow that in its access rules, or give --publish another topic)", topic)
	}
	return err
}
