package bedrock

import (
	"strings"

	"github.com/gavel/gavel/model"
)

// settings are the part of a request that never changes, and the ways in which
// families of models differ behind the one API.
type settings struct {
	InferenceConfig inferenceConfig `json:"inferenceConfig,omitzero"`
	OutputConfig    outputConfig    `json:"outputConfig,omitzero"`

	cachePoint *cachePoint // nil if caching is off
	// cachesResults is whether a cache point may follow a tool's result.
	cachesResults bool
	// keepsToolsApart is whether a turn with calls or results may hold nothing else.
	keepsToolsApart bool
}

type inferenceConfig struct {
	MaxTokens int `json:"maxTokens"`
}

type outputConfig struct {
	Effort model.Effort `json:"effort"`
}

type cachePoint struct {
	Type string              `json:"type"`
	TTL  model.CacheLifetime `json:"ttl,omitempty"`
}

func newSettings(cfg Config) settings {
	is := func(family string) bool { return strings.Contains(cfg.Name, family) }
	s := settings{
		InferenceConfig: inferenceConfig{cfg.MaxOutputTokens},
		OutputConfig:    outputConfig{cfg.Effort},
		cachesResults:   !is("amazon.nova"),
		keepsToolsApart: is("meta.llama") || is("mistral."),
	}
	switch lifetime := cfg.CacheLifetime; {
	case lifetime == model.CacheOneHour:
		s.cachePoint = &cachePoint{Type: "default", TTL: lifetime}
	case lifetime == model.CacheFiveMinutes, lifetime == "" && is("anthropic.claude"):
		s.cachePoint = &cachePoint{Type: "default"} // not every model that caches takes a TTL
	}
	return s
}
