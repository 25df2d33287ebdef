package turn_test

import (
	"testing"

	"github.com/gavel/gavel/turn"
)

func TestOutsideCallCountsOncePerIDAndOnlyOnSuccess(t *testing.T) {
	tn, host := newTurn()
	for _, c := range []struct {
		id, name string
		result   turn.Result
	}{
		{"1", "first", turn.Result{OK: true}},
		{"1", "again", turn.Result{OK: true}},
		{"2", "failed", turn.Result{}},
		{"3", "failed as data", turn.Result{OK: true, Text: "Error: no"}},
		{"", "no id", turn.Result{OK: true}},
		{"", "no id", turn.Result{OK: true}},
	} {
		if err := tn.Record(t.Context(), turn.Call{ID: c.id, Name: c.name}, c.result, turn.Act); err != nil {
			t.Error(err)
		}
	}
	host.want(t,
		"end first: ok=true effect=act begun=false",
		"end failed: ok=false effect= begun=false",
		"end failed as data: ok=false effect= begun=false",
		"end no id: ok=true effect=act begun=false",
		"end no id: ok=true effect=act begun=false",
	)
}
