package irc_test

import (
	"fmt"
	"log"

	"github.com/gavel/gavel/channel/irc"
	"github.com/gavel/gavel/chat"
)

func ExampleChannel_Split() {
	ch, err := irc.New(irc.Config{Server: "irc.example.org", Nick: "ada", Rooms: []string{"#ops"}, MaxLines: 3})
	if err != nil {
		log.Fatal(err)
	}
	for _, part := range ch.Split(chat.Post{
		Conversation: chat.Conversation{Channel: ch.Name(), Room: "#ops"},
		Text:         "The deploy **failed**; see [the log](https://example.org/7).\n\n- web\n- db\n- cache",
	}) {
		fmt.Printf("%q\n", part)
	}
	// Output:
	// "The deploy \x02failed\x02; see the log (https://example.org/7)."
	// "- web"
	// "[2 more lines left out]"
}
