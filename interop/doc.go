// Package interop tests Gavel against other people's software. The tests are
// behind the build tag interop; "make interop" installs what they need and runs them.
package interop
