package gate_test

import (
	"fmt"
	"log"
	"time"

	"github.com/gavel/gavel/gate"
)

func Example() {
	rules, err := gate.Parse([]byte(`{
		"default": "defer",
		"policies": [{
			"name": "outages",
			"match": {"filter": {"type": "regex", "pattern": "\\bis down\\b"}},
			"behavior": {"rate_limit": {"tokens": 1, "refillIntervalMs": 60000}}
		}]
	}`))
	if err != nil {
		log.Fatal(err)
	}

	counters := gate.MapCounters{}
	for _, text := range []string{"Lunch, anyone?", "Search is DOWN", "Yes, it is down for me too"} {
		decision := rules.Decide(time.Now(), &gate.Event{Text: text}, counters)
		fmt.Printf("%s: %s\n", decision.Action, decision.Reason)
	}
	// Output:
	// ignore: no rule matched and the default is defer
	// wake: rule "outages" spent a token
	// ignore: rule "outages" has no tokens left
}

func ExampleParse_mistake() {
	_, err := gate.Parse([]byte(`{"policies": [{"name": "dms", "match": {"tagAny": ["chat:dm"]}}]}`))
	fmt.Println(err)
	// Output:
	// 1:41: policies[0].match.tagAny: unknown key "tagAny"; did you mean "tagsAny"?
}
