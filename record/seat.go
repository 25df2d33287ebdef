package record

import (
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/turn"
)

// A Seat is one agent's state in one conversation. It refers to no message but
// by number, so its size does not grow with the backlog.
//
// An agent with one context for all its conversations keeps its windows, Seen,
// Askers and Failure in the seat of the zero Conversation.
type Seat struct {
	chat.Conversation
	// Version counts the seat's changes.
	Version int64 `json:"version"`
	// Serial numbers the seat's turns and posts.
	Serial int64 `json:"serial,omitempty"`

	Batches []Batch `json:"batches,omitempty"`
	Cases   []Case  `json:"cases,omitempty"`
	Turn    *Turn   `json:"turn,omitempty"`
	// Askers are the authors who woke the latest turn.
	Askers []string `json:"askers,omitempty"`
	// Failure is the last turn, if it failed.
	Failure *Failure `json:"failure,omitempty"`

	Window      Window `json:"window,omitzero"`
	JudgeWindow Window `json:"judge_window,omitzero"`
	// Seen is the newest message that a turn may have been shown.
	Seen int64 `json:"seen,omitempty"`
	// Noticed is the newest message that a notice of delay has covered.
	Noticed int64 `json:"noticed,omitempty"`

	Session Session `json:"session,omitzero"`
	// Grants are what an operator has approved for the conversation.
	Grants []string `json:"grants,omitempty"`

	// WakeAt is when the agent asked to be woken, and WakeFor why.
	WakeAt  time.Time `json:"wake_at,omitzero"`
	WakeFor string    `json:"wake_for,omitempty"`
	// ToldAsleep is the start of the last sleep that the conversation was told of.
	ToldAsleep time.Time `json:"told_asleep,omitzero"`

	// SendAfter is the end of the wait that the platform last stated.
	SendAfter time.Time `json:"send_after,omitzero"`

	// BotTurns counts the turns woken by bots since a person last spoke.
	BotTurns int `json:"bot_turns,omitempty"`
	// BotReported says that a bot has been told of a failure since the last success.
	BotReported bool `json:"bot_reported,omitempty"`
	// QuickAuthor has woken QuickTurns turns in a row, each just after LastPost.
	QuickAuthor string    `json:"quick_author,omitempty"`
	QuickTurns  int       `json:"quick_turns,omitempty"`
	LastPost    time.Time `json:"last_post,omitzero"`
}

// A Batch is messages that one rule is collecting for one seat.
type Batch struct {
	Rule string `json:"rule"`
	// Signature is that of the rule's behaviour when the batch began.
	Signature string    `json:"signature"`
	Due       time.Time `json:"due"`
	Deadline  time.Time `json:"deadline"`
	// Judge says that the rule is a judge rule, and Instructions are its latest.
	Judge        bool   `json:"judge,omitempty"`
	Instructions string `json:"instructions,omitempty"`
}

// A Window is the part of a conversation that prompts show.
type Window struct {
	// Fresh is the message at which someone last asked for a fresh context.
	Fresh int64 `json:"fresh,omitempty"`
	// Start is the oldest message shown. It stays put while the rest fits.
	Start int64 `json:"start,omitempty"`
	// Omitted counts the messages between Fresh and Start. With OrMore, not all of them.
	Omitted int64 `json:"omitted,omitempty"`
	OrMore  bool  `json:"or_more,omitempty"`
}

// A Turn is an open turn: running, or waiting for its next attempt.
type Turn struct {
	ID      string      `json:"id"`
	Attempt int         `json:"attempt"`
	Running bool        `json:"running,omitempty"`
	Ledger  turn.Ledger `json:"ledger,omitzero"`
	// Posted maps the calls that have posted to their posts.
	Posted map[string]string `json:"posted,omitempty"`
	// Undelivered says why a reply that was counted has since failed for good.
	Undelivered string     `json:"undelivered,omitempty"`
	Questions   []Question `json:"questions,omitempty"`
	// Busy counts the busy rejections in a row.
	Busy int `json:"busy,omitempty"`
	// Entries counts the turn's journal entries.
	Entries int `json:"entries,omitempty"`

	// Tries counts the transient failures of this round; Rearms, the waits that followed them.
	Tries   int       `json:"tries,omitempty"`
	Rearms  int       `json:"rearms,omitempty"`
	RetryAt time.Time `json:"retry_at,omitzero"`
	// Exhausted says that it has run out of tries at least once.
	Exhausted bool `json:"exhausted,omitempty"`
}

// An Entry is one line of an open turn's journal: an agent's saved progress, or
// the result of one call.
type Entry struct {
	Turn     string      `json:"-"`
	N        int         `json:"-"`
	Progress []byte      `json:"progress,omitempty"`
	Call     string      `json:"call,omitempty"`
	Result   turn.Result `json:"result,omitzero"`
}

// A Failure is a turn that failed.
type Failure struct {
	At time.Time `json:"at"`
	// Seq is the message that the report refers to.
	Seq  int64  `json:"seq"`
	Code string `json:"code"`
}

// A Post is a post in the outbox.
type Post struct {
	chat.Post
	// Serial orders the posts of a conversation.
	Serial  int64     `json:"serial"`
	Created time.Time `json:"created"`
	// About is the message whose story tells of the post's delivery.
	About int64 `json:"about"`
	// Turn is the turn that made the post, if the agent did.
	Turn string `json:"turn,omitempty"`
	// Delay marks a notice of delay, which is dropped if the answer is ready first.
	Delay bool `json:"delay,omitempty"`
	// Backs is set once the turn has ended with an outcome that rests on this post.
	Backs *Claim `json:"backs,omitempty"`

	// Part is the next part to send, and Tries counts the tries at it.
	Part  int `json:"part,omitempty"`
	Tries int `json:"tries,omitempty"`
	// Sending is when the try in flight began.
	Sending time.Time `json:"sending,omitzero"`
	// DoubtSince is when the first try of unknown fate began.
	DoubtSince time.Time `json:"doubt_since,omitzero"`
	NotBefore  time.Time `json:"not_before,omitzero"`
}

// A Claim is what reporting a turn's failure takes, should it come to that.
type Claim struct {
	Turn string  `json:"turn"`
	Seqs []int64 `json:"seqs"`
	// About and ReplyTo are the Seq and ID of the message to answer.
	About   int64  `json:"about"`
	ReplyTo string `json:"reply_to"`
	Owed    bool   `json:"owed,omitempty"`
	// Bots says that no person is among those owed an answer.
	Bots bool `json:"bots,omitempty"`
}
