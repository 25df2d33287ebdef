// Package provider is what the model providers share: one guarded HTTP call,
// and the sorting of its failures into the kinds of [model.Error].
package provider

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
)

// Config has the fields of each provider's Config, which converts to it.
type Config struct {
	Name            string
	BaseURL, APIKey string
	MaxOutputTokens int
	HTTPClient      *http.Client
}

// check never quotes the key or the URL, which may hold a password.
func (c Config) check() error {
	switch {
	case c.Name == "":
		return errors.New("no model is named: set name")
	case c.APIKey == "" && c.BaseURL == "":
		return errors.New("no API key: set api_key, or base_url for a server that needs none")
	case strings.ContainsFunc(c.APIKey, func(r rune) bool { return r <= ' ' || r > '~' }):
		return errors.New("api_key has a space, a line break or another character that no key has")
	case c.MaxOutputTokens < 0:
		return errors.New("max_output_tokens is negative")
	}
	return nil
}

func parseBaseURL(raw string) (*url.URL, error) {
	u, err := url.Parse(raw)
	switch {
	case err != nil, u.Scheme != "http" && u.Scheme != "https", u.Hostname() == "":
		return nil, errors.New("base_url is not a URL of the form http://host/path or https://host/path")
	case u.RawQuery != "":
		// The SDKs would drop it without a word.
		return nil, errors.New("base_url cannot have a query: remove the ? and what follows it")
	}
	return u, nil
}
