package acp

import (
	sdk "github.com/coder/acp-go-sdk"

	"github.com/gavel/gavel/model"
)

// count returns what a prompt used, given what the agent reported at its end.
func (s *session) count(reported *sdk.Usage) model.Usage {
	if reported == nil {
		return model.Usage{}
	}
	// Agents differ on whether input includes cached tokens, and output thoughts. The total settles it.
	cached, output := max(0, orZero(reported.CachedReadTokens)), max(0, reported.OutputTokens)
	total := reported.TotalTokens
	if total <= 0 {
		total = reported.InputTokens + cached + orZero(reported.CachedWriteTokens) + output
	}
	used := model.Usage{Input: max(0, total-cached-output), Cached: cached, Output: output}
	if !s.dialect.runningTotal {
		return used
	}
	before := s.spent
	s.spent = used
	return model.Usage{
		Input: max(0, used.Input-before.Input), Cached: max(0, used.Cached-before.Cached), Output: max(0, used.Output-before.Output),
	}
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}
