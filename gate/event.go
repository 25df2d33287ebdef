package gate

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
)

// Scopes say by what way an event came.
const (
	ScopeChannel           = "mcpl:channel-incoming" // a chat message
	ScopePush              = "mcpl:push-event"
	ScopeExternal          = "external-message"
	ScopeInference         = "inference-request"
	ScopeWorkspaceCreated  = "workspace:created"
	ScopeWorkspaceModified = "workspace:modified"
	ScopeWorkspaceDeleted  = "workspace:deleted"
)

var knownScopes = []string{
	ScopeChannel, ScopePush, ScopeExternal, ScopeInference,
	ScopeWorkspaceCreated, ScopeWorkspaceModified, ScopeWorkspaceDeleted,
}

// An Event is what rules see of a message, or of anything else that might wake
// an agent. No glob matches a field that is empty.
type Event struct {
	// Scopes are all that apply. A rule's scope list matches if it has any of them.
	Scopes []string
	// Source names the channel, as in "irc".
	Source string
	// Room is the room's own id, as in "#ops", and RoomID the one that names it
	// across channels, as in "irc:#ops".
	Room, RoomID string
	Text         string
	// Tags include those that follow from others: a mention is also addressed.
	Tags []string
	// Mount and Paths say which files changed. Each path begins with the mount.
	Mount string
	Paths []string
	// Metadata returns the value for a key, or nil. It may itself be nil.
	Metadata func(key string) any
	// Matched, if set, is told of each rule that matches, passthrough rules too.
	Matched func(*Rule)
}

func (ev *Event) metadata(key string) any {
	if ev.Metadata == nil {
		return nil
	}
	return ev.Metadata(key)
}

// counterKey picks among a rule's counters. Events with no value share one.
func (ev *Event) counterKey(keyBy string) string {
	switch {
	case keyBy == "":
		return ""
	case keyBy == "channelId" && ev.RoomID != "":
		return ev.RoomID
	}
	switch value := ev.metadata(keyBy).(type) {
	case nil:
		return ""
	case string:
		return value
	default:
		// As JSON, a number has one key before and after a trip through storage.
		if encoded, err := json.Marshal(value); err == nil {
			return string(encoded)
		}
		return fmt.Sprint(value)
	}
}

// truthy reports whether a metadata value is anything but false, zero or empty.
func truthy(value any) bool {
	if number, ok := value.(json.Number); ok {
		f, _ := number.Float64() // infinite when out of range, which is still not zero
		return f != 0
	}
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Invalid:
		return false
	case reflect.Slice, reflect.Map:
		return v.Len() > 0
	case reflect.Float32, reflect.Float64:
		return v.Float() != 0 && !math.IsNaN(v.Float())
	default:
		return !v.IsZero()
	}
}
