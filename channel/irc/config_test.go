package irc

import (
	"crypto/tls"
	"strings"
	"testing"
)

func TestNewNamesTheMistakeButNoSecret(t *testing.T) {
	const secret = "hunter2"
	for _, c := range []struct {
		want  string
		spoil func(*Config)
	}{
		{"name", func(c *Config) { c.Name = "a:b" }},
		{"server", func(c *Config) { c.Server = "" }},
		{"server", func(c *Config) { c.Server = "irc.test:ircs" }},
		{"server", func(c *Config) { c.Server = "ircs://ada:" + secret + "@irc.test" }},
		{"TLS is off", func(c *Config) { c.NoTLS, c.TLS = true, &tls.Config{} }},
		{"nick", func(c *Config) { c.Nick = "" }},
		{"nick", func(c *Config) { c.Nick = "ada\r\nQUIT" }},
		{"max lines", func(c *Config) { c.MaxLines = 1 }},
		{"both or neither", func(c *Config) { c.SASLPassword = secret }},
		{"line break", func(c *Config) { c.Password = secret + "\n" }},
		{"line break", func(c *Config) { c.SASLUser, c.SASLPassword = "ada", secret+"\n" }},
		{"turn TLS on", func(c *Config) { c.NoTLS, c.Password = true, secret }},
		{"turn TLS on", func(c *Config) { c.NoTLS, c.SASLUser, c.SASLPassword = true, "ada", secret }},
		{`rooms has "ops"`, func(c *Config) { c.Rooms = []string{"ops"} }},
		{"rooms has", func(c *Config) { c.Rooms = []string{"#a,0"} }},
		{"its key in room keys", func(c *Config) { c.Rooms = []string{"#ops " + secret} }},
		{"not in rooms", func(c *Config) { c.RoomKeys = map[string]string{"#dev": secret} }},
		{`key for "#ops"`, func(c *Config) { c.RoomKeys = map[string]string{"#ops": secret + " x"} }},
	} {
		cfg := Config{Server: "irc.test", Nick: "ada", Rooms: []string{"#ops"}}
		c.spoil(&cfg)
		_, err := New(cfg)
		wantError(t, err, c.want)
		if strings.Contains(err.Error(), secret) {
			t.Errorf("%q shows a secret", err)
		}
	}
}

func TestDefaultPort(t *testing.T) {
	for _, c := range []struct {
		cfg  Config
		want string
	}{
		{Config{Server: "irc.test"}, "irc.test:6697"},
		{Config{Server: "irc.test", NoTLS: true}, "irc.test:6667"},
		{Config{Server: "irc.test:7000"}, "irc.test:7000"},
		{Config{Server: "[::1]", NoTLS: true, Password: "fine on loopback"}, "[::1]:6667"},
	} {
		c.cfg.Nick = "ada"
		equal(t, mustNew(t, c.cfg).cfg.Server, c.want)
	}
}
