package irc

import (
	"net"
	"syscall"
)

// acknowledger returns a function that has the kernel acknowledge at once what
// the socket has received.
//
// Linux waits 40 ms for a reply to carry the acknowledgement, and common servers
// hold their next line until they have it. We have no reply to a post's
// confirmation, so a message that came soon after a post would be that much late.
func acknowledger(socket net.Conn) func() {
	tcp, ok := socket.(*net.TCPConn)
	if !ok {
		return func() {}
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return func() {}
	}
	// Failure costs only time.
	quickAck := func(fd uintptr) { _ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1) }
	return func() { _ = raw.Control(quickAck) }
}
