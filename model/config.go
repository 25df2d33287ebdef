package model

import "net/http"

// Config says which model a provider is to call, and where. Nothing in it is
// filled in from the environment. Each provider's package notes its differences.
type Config struct {
	// Name is the model, as the server knows it.
	Name string
	// BaseURL is the provider's own unless set.
	BaseURL string
	// APIKey may be empty if BaseURL is set.
	APIKey string
	// MaxOutputTokens limits each answer, reasoning included. Zero leaves that
	// to the server.
	MaxOutputTokens int
	Effort          Effort
	CacheLifetime   CacheLifetime
	// HTTPClient is optional. Whatever its policy, redirects are not followed.
	HTTPClient *http.Client
}

// Effort is how hard a model should think. The zero value leaves that to the
// model, and is the only one that a model without the setting accepts.
type Effort string

// The levels of effort that every provider has.
const (
	LowEffort    Effort = "low"
	MediumEffort Effort = "medium"
	HighEffort   Effort = "high"
)

// CacheLifetime is how long a provider that caches on request should keep a
// prompt after its last use. The zero value is the provider's default.
type CacheLifetime string

// The lifetimes. A longer one costs more to write.
const (
	CacheOff         CacheLifetime = "off"
	CacheFiveMinutes CacheLifetime = "5m"
	CacheOneHour     CacheLifetime = "1h"
)
