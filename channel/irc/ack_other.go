//go:build !linux

package irc

import "net"

// acknowledger does nothing where acknowledgements cannot be hurried.
func acknowledger(net.Conn) func() { return func() {} }
