package config

import (
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
)

// secret is text that the host must keep out of rooms, logs and records.
func (r *resolver) secret(key, value string) string { return r.keep(r.text(key, r.braced(key, value))) }

// braced refuses a shell's $NAME, which would be taken for the value itself.
func (r *resolver) braced(key, value string) string {
	if name, ok := strings.CutPrefix(value, "$"); ok && os.Getenv(name) != "" {
		r.failf(key, "a variable needs braces: write ${%s}", name)
	}
	return value
}

func (r *resolver) keep(secret string) string {
	if secret != "" && !slices.Contains(r.secrets, secret) {
		r.secrets = append(r.secrets, secret)
	}
	return secret
}

var keyName = regexp.MustCompile(`(?i)(key|token|secret|passw(or)?d|credentials?)($|_)`)

// keepKeys keeps the values of the variables that are named like keys.
func (r *resolver) keepKeys(env map[string]string) {
	for _, name := range namesOf(env) {
		if keyName.MatchString(name) {
			r.keep(env[name])
		}
	}
}

// keepVariables keeps the keys among the variables that a value reads, and reports whether it reads any.
func (r *resolver) keepVariables(value string) (reads bool) {
	for _, match := range reference.FindAllString(value, -1) {
		if name := strings.Trim(match, "${}"); !strings.HasPrefix(match, "$$") {
			r.keepKeys(map[string]string{name: os.Getenv(name)})
			reads = true
		}
	}
	return reads
}

func (r *resolver) env(table string, written map[string]string) map[string]string {
	env := map[string]string{}
	for _, name := range namesOf(written) {
		key := table + "." + name
		if env[name] = r.text(key, r.braced(key, written[name])); r.keepVariables(written[name]) {
			r.keep(env[name])
		}
	}
	r.keepKeys(env)
	return env
}

func (r *resolver) headers(table string, written map[string]string) map[string]string {
	headers := map[string]string{}
	for _, name := range namesOf(written) {
		key := table + "." + name
		r.braced(key, lastWord(written[name]))
		headers[name] = r.keep(strings.TrimSpace(r.text(key, written[name])))
		r.keep(lastWord(headers[name]))
		r.keepVariables(written[name])
	}
	return headers
}

// lastWord is what follows a scheme such as "Bearer".
func lastWord(value string) string { return value[strings.LastIndexByte(value, ' ')+1:] }

// url keeps the password and the keys that an address has in it.
func (r *resolver) url(key, value string) string {
	r.keepVariables(value)
	address := r.text(key, value)
	if u, err := url.Parse(address); err == nil {
		password, _ := u.User.Password()
		r.keep(password)
	}
	return address
}
