// Package provider is what the model providers share: a conversation fitted to
// one model, one guarded HTTP call, and the sorting of its failures into the
// kinds of [model.Error].
package provider

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/gavel/gavel/model"
)

// An API is what the shared code must know of a provider's.
type API struct {
	Name string
	// HostedURL is where it is served, unless the configuration names another place.
	HostedURL string
	// KeyOptional says that the provider has other credentials than a key.
	KeyOptional bool
	// AcceptsCallID reports whether a past call may have this id. Nil means [IsPlainName].
	AcceptsCallID func(id string) bool
	// ImageTypes are the media types that it reads. Nil means PNG, JPEG, WebP and GIF.
	ImageTypes []string
	// MaxImageBytes is zero if it states no limit for one image.
	MaxImageBytes int
}

var (
	efforts        = []model.Effort{"", model.LowEffort, model.MediumEffort, model.HighEffort}
	cacheLifetimes = []model.CacheLifetime{"", model.CacheOff, model.CacheFiveMinutes, model.CacheOneHour}
)

// check quotes no value, since any may hold a secret.
func (api API) check(c model.Config) error {
	switch {
	case c.Name == "":
		return errors.New("no model is named: set name")
	case c.APIKey == "" && c.BaseURL == "" && !api.KeyOptional:
		return errors.New("no API key: set api_key, or base_url for a server that needs none")
	case strings.ContainsFunc(c.APIKey, func(r rune) bool { return r <= ' ' || r > '~' }):
		return errors.New("api_key has a space, a line break or another character that no key has")
	case c.MaxOutputTokens < 0:
		return errors.New("max_output_tokens is negative")
	case !slices.Contains(efforts, c.Effort):
		return errors.New(`effort must be "low", "medium" or "high"`)
	case !slices.Contains(cacheLifetimes, c.CacheLifetime):
		return errors.New(`cache_lifetime must be "off", "5m" or "1h"`)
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
