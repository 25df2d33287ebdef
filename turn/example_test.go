package turn_test

import (
	"context"
	"fmt"

	"github.com/gavel/gavel/turn"
)

func ExampleNewTool() {
	type arguments struct {
		Service string `json:"service" jsonschema:"what to restart"`
	}
	restart := turn.NewTool("restart", "Restart a service.", turn.Act, func(_ context.Context, in arguments) (string, error) {
		return "Restarted " + in.Service + ".", nil
	})
	fmt.Println(string(restart.Schema))
	// Output:
	// {"type":"object","properties":{"service":{"type":"string","description":"what to restart"}},"required":["service"],"additionalProperties":false}
}

// The outcome rule needs no host, so any agent loop can be judged by it.
func ExampleLedger_Conclude() {
	var ledger turn.Ledger
	if result := `{"ok": false, "error": "not_in_channel"}`; turn.Succeeded(result) {
		ledger.Record(turn.Reply)
	}
	fmt.Println(ledger.Conclude("", false, turn.Policy{}))
	fmt.Println(ledger.Conclude("It is up.", false, turn.Policy{}))
	fmt.Println(ledger.Conclude("NO_REPLY", false, turn.Policy{}))
	// Output:
	// missing-reply false
	// replied true
	// declined false
}
