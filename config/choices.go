package config

import (
	"slices"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/internal/hint"
	"github.com/gavel/gavel/model"
)

// named returns the model whose table a value names.
func (r *resolver) named(key, written string, models map[string]model.Model) model.Model {
	sound := r.soundSince()
	name := r.text(key, written)
	m, ok := models[name]
	switch {
	case ok || !sound():
	case len(models) == 0:
		r.failf(key, `there are no models: add a table [models.main] with provider and name, and set model = "main"`)
	default:
		r.failf(key, "there is no table [models.%s]: %s", written, hint.DidYouMean(name, namesOf(models)))
	}
	return m
}

// fallbacks makes a driver of each model that is named to follow the first.
func fallbacks[Driver any](
	r *resolver, key, first string, written []string, models map[string]model.Model, driver func(model.Model) Driver,
) (list []gavel.Fallback[Driver]) {
	tried := []string{first}
	for i, name := range r.list(key, written) {
		m := r.named(key, written[i], models)
		if m != nil && slices.Contains(tried, name) {
			r.failf(key, "the model %q would already have been tried: name another table under [models]", written[i])
		}
		tried, list = append(tried, name), append(list, gavel.Fallback[Driver]{Model: name, Driver: driver(m)})
	}
	return list
}
