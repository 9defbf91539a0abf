package api

import (
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"os"

	"golang.org/x/sys/unix"

	"batchwell/pipeline/fault"
)

// checkOwner refuses a loopback connection unless this process's user or root made it.
func checkOwner(c net.Conn) error {
	const hint = "start the server with --token-file, and give its token to each client or proxy of another user"
	client := c.RemoteAddr().(*net.TCPAddr).AddrPort()
	server := c.LocalAddr().(*net.TCPAddr).AddrPort()
	owner, err := socketOwner(client, server)
	if err != nil {
		const detail = "without a token this server answers only its own user, and it cannot tell who connected"
		return fault.New(fault.Forbidden, "forbidden_user", detail).WithHint(hint).WithCause(err)
	}
	if owner != 0 && int(owner) != os.Geteuid() {
		const detail = "without a token this server answers only its own user and root, and user %d connected"
		return fault.New(fault.Forbidden, "forbidden_user", detail, owner).WithHint(hint)
	}
	return nil
}

const (
	loopbackInterface = 1
	noCookie          = ^uint64(0)
)

// socketID is inet_diag_sockid of sock_diag(7). Ports and addresses are in network order.
type socketID struct {
	SourcePort, DestinationPort [2]byte
	Source, Destination         [16]byte
	Interface                   uint32
	Cookie                      uint64
}

// diagRequest is a message with an inet_diag_req_v2.
type diagRequest struct {
	Header           unix.NlMsghdr
	Family, Protocol uint8
	_                [2]byte
	States           uint32
	ID               socketID
}

// diagReply is a message with an inet_diag_msg.
type diagReply struct {
	Header     unix.NlMsghdr
	_          [4]byte // family, state, timer and retransmissions
	ID         socketID
	_          [3]uint32 // expiry and queue lengths
	UID, Inode uint32
}

// socketOwner gives the user of this machine's TCP socket from source to destination.
// The kernel finds it by hash, however many sockets there are.
func socketOwner(source, destination netip.AddrPort) (uid uint32, err error) {
	request := newDiagRequest(source, destination)
	reply, err := askKernel(request)
	if err != nil {
		return 0, err
	}
	// With no such connection, the kernel answers with a listener on the source's port.
	// A socket that its process has closed has no inode, and may be shown as root's.
	if reply.ID.DestinationPort != request.ID.DestinationPort || reply.Inode == 0 {
		return 0, errors.New("the client has closed its socket")
	}
	return reply.UID, nil
}

func newDiagRequest(source, destination netip.AddrPort) diagRequest {
	request := diagRequest{Family: unix.AF_INET6, Protocol: unix.IPPROTO_TCP, States: ^uint32(0)}
	request.Header = unix.NlMsghdr{
		Len:   uint32(binary.Size(request)),
		Type:  unix.SOCK_DIAG_BY_FAMILY,
		Flags: unix.NLM_F_REQUEST,
	}
	// An IPv6 socket with a mapped address is found as an IPv4 one.
	if source.Addr().Unmap().Is4() {
		request.Family = unix.AF_INET
	}
	request.ID = socketID{Interface: loopbackInterface, Cookie: noCookie}
	binary.BigEndian.PutUint16(request.ID.SourcePort[:], source.Port())
	binary.BigEndian.PutUint16(request.ID.DestinationPort[:], destination.Port())
	copy(request.ID.Source[:], source.Addr().Unmap().AsSlice())
	copy(request.ID.Destination[:], destination.Addr().Unmap().AsSlice())
	return request
}

func askKernel(request diagRequest) (reply diagReply, err error) {
	message, err := binary.Append(nil, binary.NativeEndian, request)
	if err != nil {
		return reply, err
	}
	// The reply is queued before the request's write returns, so nothing here waits.
	const kind = unix.SOCK_DGRAM | unix.SOCK_CLOEXEC | unix.SOCK_NONBLOCK
	fd, err := unix.Socket(unix.AF_NETLINK, kind, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return reply, os.NewSyscallError("sock_diag", err)
	}
	defer unix.Close(fd)
	if _, err := unix.Write(fd, message); err != nil {
		return reply, os.NewSyscallError("sock_diag", err)
	}
	// What does not fit is attributes, which the kernel drops.
	received := make([]byte, binary.Size(reply))
	if _, err := unix.Read(fd, received); err != nil {
		return reply, os.NewSyscallError("sock_diag", err)
	}
	if _, err := binary.Decode(received, binary.NativeEndian, &reply); err != nil {
		return reply, err
	}
	if reply.Header.Type != unix.SOCK_DIAG_BY_FAMILY {
		code := -int32(binary.NativeEndian.Uint32(received[unix.SizeofNlMsghdr:]))
		return reply, os.NewSyscallError("sock_diag", unix.Errno(code))
	}
	return reply, nil
}
