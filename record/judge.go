package record

import (
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/model"
)

// A Case is the messages of one judge rule, in one seat, that are due to be judged.
type Case struct {
	Rule string `json:"rule"`
	// Instructions are the rule's latest, kept in case it is removed.
	Instructions string `json:"instructions,omitempty"`
	// Waited says that it has been held, and so is asked about by itself.
	Waited bool `json:"waited,omitempty"`
	// Parked says that it was refused with no end, and nothing has joined it since.
	Parked bool `json:"parked,omitempty"`
	// Refused is the newest of its messages whose story tells of a refusal.
	Refused int64 `json:"refused,omitempty"`
}

// A Docket is what an agent's calls to its judge have come to. They are numbered
// as they are asked, since their outcomes arrive in any order.
type Docket struct {
	Calls int64 `json:"calls"`
	// Settled is the newest call that has had a verdict, or was asked before a
	// release. No refusal of it or of an earlier one can stand.
	Settled int64 `json:"settled,omitempty"`
	// Refusal is the one that stands.
	Refusal *Refusal `json:"refusal,omitempty"`
	// Errors counts those since the last verdict, and LastError is the newest.
	Errors    int    `json:"errors,omitempty"`
	LastError string `json:"last_error,omitempty"`
}

// A Refusal says that the judge cannot be asked.
type Refusal struct {
	Call   int64  `json:"call"`
	Reason string `json:"reason"`
	// Until is zero if it has no end.
	Until time.Time `json:"until,omitzero"`
	// Hold is the one behind it, if any. Stated says that this refusal placed it.
	Hold   HoldKey `json:"hold,omitzero"`
	Stated bool    `json:"stated,omitempty"`
}

// A Ruling is what came of a call to the judge.
type Ruling string

// The rulings.
const (
	RuledReply Ruling = "reply"
	RuledWait  Ruling = "wait"
	// RuledError is a failure, a timeout or an unreadable answer.
	RuledError Ruling = "error"
	// RuledRefused is a call that a hold prevented, or that was told to wait.
	RuledRefused Ruling = "refused"
)

// A Verdict is the record of one call to the judge.
type Verdict struct {
	Call int64     `json:"call"`
	At   time.Time `json:"at"`
	chat.Conversation
	Rule     string `json:"rule"`
	Messages int    `json:"messages"`

	Ruling Ruling `json:"ruling"`
	Reason string `json:"reason"`
	// Went says in words where the batch went.
	Went string `json:"went"`
	// Until is the end of the refusal that the batch met.
	Until time.Time `json:"until,omitzero"`

	Model     string      `json:"model,omitempty"`
	Usage     model.Usage `json:"usage"`
	LatencyMS int64       `json:"latency_ms"`
	// Reading is nil if no request was built.
	Reading *Reading `json:"reading,omitempty"`
}

// A Reading is what it takes to build a judge's request again. It has no one's
// text, so that what is deleted or forgotten stays so.
type Reading struct {
	// Seqs are the batch's messages that were shown, and Until the newest of any.
	Seqs   []int64 `json:"seqs"`
	Until  int64   `json:"until"`
	Window Window  `json:"window,omitzero"`
	Shared bool    `json:"shared,omitempty"`
	// Tokens is the budget, and Bytes what that was taken to hold.
	Tokens       int     `json:"tokens"`
	Bytes        int     `json:"bytes"`
	Instructions string  `json:"instructions,omitempty"`
	Outlook      Outlook `json:"outlook"`
	// Digest tells whether a request built again is the same.
	Digest string `json:"digest"`
}

// A Document is a judge's request, built again.
type Document struct {
	Text string `json:"text"`
	// Exact is false if a message in it has since been edited, deleted or
	// forgotten, or the agent's instructions have changed.
	Exact bool `json:"exact"`
}

// An Outlook is what will happen in a seat if the judge says to wait.
type Outlook struct {
	Now time.Time `json:"now"`
	// Failed is set if the last turn failed and none has completed since.
	Failed *Rerun `json:"failed,omitempty"`
	// Coming are the soonest wakes. More counts the rest, and Maybes the uncertain among those.
	Coming []Coming `json:"coming,omitempty"`
	More   int      `json:"more,omitempty"`
	Maybes int      `json:"maybes,omitempty"`
}

// A Rerun says whether anything will run the agent again after a failed turn.
type Rerun struct {
	Queued bool `json:"queued,omitempty"`
	Held   bool `json:"held,omitempty"`
	// Until is zero for a hold with no end.
	Until time.Time `json:"until,omitzero"`
}

// A Coming is a wake on its way.
type Coming struct {
	Room string `json:"room"`
	// What is in Gavel's own words. Rule names the rule, if it is a batch.
	What    string `json:"what"`
	Rule    string `json:"rule,omitempty"`
	Certain bool   `json:"certain"`
	// At is when it comes or, if that is zero, When says on what condition.
	At   time.Time `json:"at,omitzero"`
	When string    `json:"when,omitempty"`
}

// A Tally is what has come of one rule's messages.
type Tally struct {
	Matches int64 `json:"matches"`
	Reply   int64 `json:"reply"`
	Wait    int64 `json:"wait"`
	Error   int64 `json:"error"`
	Refused int64 `json:"refused"`
	// LastCall is that of the newest verdict.
	LastCall int64 `json:"last_call,omitempty"`
}
