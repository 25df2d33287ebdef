package provider

import (
	"slices"
	"strings"
	"testing"

	"github.com/gavel/gavel/model"
)

// fitIDs returns the ids of rounds of calls as they would be sent, having checked
// that each result still follows its call.
func fitIDs(t *testing.T, modelName string, rounds ...[]string) []string {
	t.Helper()
	e, err := NewEndpoint(model.Config{Name: modelName, BaseURL: "http://127.0.0.1"}, API{})
	if err != nil {
		t.Fatal(err)
	}
	var req model.Request
	for _, ids := range rounds {
		asked, answered := model.Message{Role: model.Assistant}, model.Message{Role: model.User}
		for _, id := range ids {
			asked.Calls = append(asked.Calls, model.Call{ID: id, Name: "ping"})
			answered.Results = append(answered.Results, model.Result{CallID: id})
		}
		req.Messages = append(req.Messages, asked, answered)
	}
	fitted, _ := e.fit(req)
	var calls, results []string
	for _, m := range fitted.Messages {
		for _, c := range m.Calls {
			calls = append(calls, c.ID)
		}
		for _, r := range m.Results {
			results = append(results, r.CallID)
		}
	}
	if !slices.Equal(calls, results) {
		t.Errorf("calls %q have results %q", calls, results)
	}
	return calls
}

func TestCallIDsAreReplacedOnlyIfTheyWouldBeRejected(t *testing.T) {
	for _, test := range []struct {
		name, model string
		ids, want   []string
	}{
		{"plain", "m", []string{"toolu_01-A"}, []string{"toolu_01-A"}},
		{"empty", "m", []string{"", ""}, []string{"call00000", "call00001"}},
		{"long", "m", []string{strings.Repeat("a", 65)}, []string{"call00000"}},
		{"replacement taken", "m", []string{"call00001", "a|b"}, []string{"call00001", "call00002"}},
		{"Mistral", "Devstral-Small", []string{"call_1234", "D681PevKs"}, []string{"call00000", "D681PevKs"}},
	} {
		if got := fitIDs(t, test.model, test.ids); !slices.Equal(got, test.want) {
			t.Errorf("%s: ids = %q, want %q", test.name, got, test.want)
		}
	}
}

func FuzzCallIDsArePlainUniqueAndStable(f *testing.F) {
	f.Add("a,a,", "a,call00001,é")
	f.Fuzz(func(t *testing.T, first, second string) {
		early := fitIDs(t, "m", strings.Split(first, ","))
		all := fitIDs(t, "m", strings.Split(first, ","), strings.Split(second, ","))
		if !slices.Equal(early, all[:len(early)]) {
			t.Errorf("a later round changed %q to %q", early, all)
		}
		for i, id := range all {
			if !IsPlainName(id) || slices.Contains(all[:i], id) {
				t.Errorf("ids = %q", all)
			}
		}
	})
}
