package provider

import (
	"cmp"
	"encoding/base64"
	"errors"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

const (
	redacted        = "[redacted]"
	maxAccountBytes = 600
	// A shorter key is a placeholder, and hiding it would garble every message.
	minSecretBytes = 4
)

// secrets lists what a server is sent and so might echo, longest first because
// one may contain another.
func secrets(key string, user *url.Userinfo) []string {
	all := []string{key}
	if user != nil {
		password, _ := user.Password()
		basic := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		all = append(all, user.Username(), password, basic)
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return slices.DeleteFunc(all, func(s string) bool { return len(s) < minSecretBytes })
}

// scrub makes a server's words one short printable line without secrets. The
// error wraps nothing, so that no secret can be unwrapped from it, and a call's
// own timeout cannot be taken for the caller's.
func scrub(account string, secrets []string) error {
	for _, secret := range secrets {
		account = strings.ReplaceAll(account, secret, redacted)
	}
	if len(account) > maxAccountBytes {
		account = account[:maxAccountBytes] + "…"
	}
	words := strings.FieldsFunc(strings.ToValidUTF8(account, " "), func(r rune) bool {
		return r == ' ' || !unicode.IsPrint(r)
	})
	return errors.New(strings.Join(words, " "))
}
