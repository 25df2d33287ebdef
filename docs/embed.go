// Package docs embeds Gavel's manual, for the guide agent to search.
package docs

import "embed"

// Pages holds the manual's Markdown files.
//
//go:embed *.md
var Pages embed.FS
