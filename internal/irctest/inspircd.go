package irctest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"testing"
	"time"
)

// Inspircd starts InspIRCd with TLS, SASL and its IRCv3 modules. Any account
// exists and has the password [Password]. A room with the mode "+H lines:seconds"
// replays its history to those who join.
func Inspircd(t testing.TB) *Server {
	t.Helper()
	program, dir, ports := find(t, "inspircd"), t.TempDir(), freePorts(3)
	s := &Server{Addr: loopback(ports[0]), TLSAddr: loopback(ports[1]), TLS: writeCertificate(t, dir)}

	config := fmt.Appendf(nil, inspircdConfig, dir, ports[0], ports[1], ports[2])
	for _, module := range inspircdModules {
		config = fmt.Appendf(config, "<module name=%q>\n", module)
	}
	args := []string{"--config", writeFile(t, dir, "inspircd.conf", config), "--nofork", "--nopid"}
	if os.Geteuid() == 0 {
		args = append(args, "--runasroot")
	}
	start(t, dir, s.Addr, program, args...)
	linkServices(t, loopback(ports[2]))
	return s
}

var inspircdModules = []string{
	"botmode", "cap", "chanhistory", "sasl", "services_account", "spanningtree", "ssl_gnutls",
	"ircv3", "ircv3_accounttag", "ircv3_batch", "ircv3_ctctags", "ircv3_echomessage",
	"ircv3_labeledresponse", "ircv3_msgid", "ircv3_servertime",
}

const inspircdConfig = `
<server name="irc.test" id="001" description="test" network="test">
<path configdir="%[1]s" datadir="%[1]s" logdir="%[1]s" runtimedir="%[1]s">
<dns server="127.0.0.1">
<sslprofile name="test" provider="gnutls" certfile="cert.pem" keyfile="key.pem" dhfile="" requestclientcert="no">
<bind address="127.0.0.1" port="%[2]d" type="clients">
<bind address="127.0.0.1" port="%[3]d" type="clients" sslprofile="test">
<bind address="127.0.0.1" port="%[4]d" type="servers">
<connect allow="*" resolvehostnames="no" useident="no" fakelag="no" threshold="1000000" commandrate="1000000"
	localmax="500" globalmax="500" maxchans="500" recvq="1M" softsendq="1M" hardsendq="16M">
<link name="services.test" ipaddr="127.0.0.1" port="%[4]d" allowmask="127.0.0.1" sendpass="link" recvpass="link">
<uline server="services.test">
<sasl target="services.test" requiressl="no">
<chanhistory maxlines="50" prefixmsg="yes" bots="yes">
`

// writeCertificate makes one for the loopback address, and a client's settings that trust it.
func writeCertificate(t testing.TB, dir string) *tls.Config {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().Add(24 * time.Hour),
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)

	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})
	writeFile(t, dir, "cert.pem", certPEM)
	writeFile(t, dir, "key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certPEM)
	return &tls.Config{RootCAs: roots}
}
