package chat_test

import (
	"fmt"
	"testing"

	"github.com/gavel/gavel/chat"
)

func TestRefHasOneSpelling(t *testing.T) {
	for ref, want := range map[string]int64{
		"g1": 1, "g9223372036854775807": 1<<63 - 1,
		"": 0, "g": 0, "12": 0, "G1": 0, "g0": 0, "g007": 0, "g-1": 0, "g+1": 0, "g1x": 0, "gg1": 0, "g9223372036854775808": 0,
	} {
		if seq, ok := chat.ParseRef(ref); seq != want || ok != (want != 0) {
			t.Errorf("ParseRef(%q) = %d, %v; want %d", ref, seq, ok, want)
		}
	}
}

func FuzzRefRoundTrips(f *testing.F) {
	f.Add("g12", int64(12))
	f.Add("g012", int64(-1))
	f.Fuzz(func(t *testing.T, ref string, seq int64) {
		if got, ok := chat.ParseRef(ref); ok && chat.Ref(got) != ref {
			t.Errorf("ParseRef(%q) = %d", ref, got)
		}
		if got, ok := chat.ParseRef(chat.Ref(seq)); seq > 0 && (!ok || got != seq) {
			t.Errorf("ParseRef(Ref(%d)) = %d, %v", seq, got, ok)
		}
	})
}

func ExampleConversation() {
	thread := chat.Conversation{Channel: "slack", Room: "C024", Thread: "1712.5"}
	fmt.Println(thread.RoomID())
	fmt.Println(thread)
	// Output:
	// slack:C024
	// slack:C024/1712.5
}
