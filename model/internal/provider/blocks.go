package provider

import (
	"encoding/base64"
	"slices"

	"github.com/gavel/gavel/model"
)

// A Turn is a message of an API whose content is a list of blocks.
type Turn[Block any] struct {
	Role    model.Role `json:"role"`
	Content []Block    `json:"content"`
}

// Turns are a conversation whose roles alternate.
type Turns[Block any] []Turn[Block]

// Add merges each run of one role into one turn. Its parts stay separate blocks,
// so that a cached prefix still matches when the run grows.
func (t *Turns[Block]) Add(role model.Role, content ...Block) {
	switch last := t.Last(); {
	case len(content) == 0:
	case last != nil && last.Role == role:
		last.Content = append(last.Content, content...)
	default:
		*t = append(*t, Turn[Block]{role, content})
	}
}

// Last returns the last turn, or nil.
func (t *Turns[Block]) Last() *Turn[Block] {
	if len(*t) == 0 {
		return nil
	}
	return &(*t)[len(*t)-1]
}

// SalvageBlocks is [Answer.Salvage] for an API in which the arguments of a call
// that was cut are still valid JSON, so that only its place tells.
func SalvageBlocks[Block any](content []Block, isCall func(Block) bool, read func([]Block) Answer, otherwise *Failure) (Answer, *Failure) {
	if last := len(content) - 1; last >= 0 && isCall(content[last]) {
		content = content[:last]
		if !slices.ContainsFunc(content, isCall) {
			return Answer{}, otherwise
		}
	}
	return read(content).Salvage(otherwise)
}

// Breakpoints returns the messages up to which a prompt is worth caching, or -1
// for none: the last stable one, and the results that end a tool loop so far,
// whose next call will repeat them.
func Breakpoints(messages []model.Message) (stable, toolLoop int) {
	stable, toolLoop = -1, -1
	for i := range slices.Backward(messages) {
		if messages[i].Stable {
			stable = i
			break
		}
	}
	if last := len(messages) - 1; last >= 0 && len(messages[last].Results) > 0 {
		toolLoop = last
	}
	return stable, toolLoop
}

// DataURL returns an image as OpenAI's APIs take it.
func DataURL(image model.Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}
