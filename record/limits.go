package record

// The limits on what is posted to local rooms. An agent's posts have the same limit on text.
const (
	MaxTextBytes     = 1 << 20
	MaxLabelBytes    = 256 // of an id, a name, a room, a thread or a tag
	MaxTags          = 64
	MaxMetadataBytes = 16 << 10 // as JSON
	MaxBatch         = 10_000   // messages in one call
)

// ErrBatchTooLarge refuses more than [MaxBatch] messages.
var ErrBatchTooLarge = Refuse(ErrTooLarge, "there are more messages than the limit of %d at once", MaxBatch)
