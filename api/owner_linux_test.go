package api

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"os"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

const otherUser = 54321

// dialAs connects from a thread that runs as uid. An IPv6 address, mapped or not, gets an IPv6 socket.
func dialAs(uid int, address netip.AddrPort) net.Conn {
	family := unix.AF_INET6
	var target unix.Sockaddr = &unix.SockaddrInet6{Addr: address.Addr().As16(), Port: int(address.Port())}
	if address.Addr().Is4() {
		family = unix.AF_INET
		target = &unix.SockaddrInet4{Addr: address.Addr().As4(), Port: int(address.Port())}
	}
	made := make(chan int)
	go func() {
		runtime.LockOSThread() // The thread ends with this goroutine.
		// unix.Setresuid would change every thread.
		if _, _, errno := unix.RawSyscall(unix.SYS_SETRESUID, uintptr(uid), uintptr(uid), uintptr(uid)); errno != 0 {
			panic(errno)
		}
		made <- must(unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0))
	}()
	fd := <-made
	file := os.NewFile(uintptr(fd), "client")
	defer file.Close()
	connected := must(net.FileConn(file))
	if err := unix.Connect(fd, target); err != nil && err != unix.EINPROGRESS {
		panic(err)
	}
	return connected
}

// doAs makes a request as another user.
func (r *testServer) doAs(uid int, line string, headers ...string) answer {
	r.t.Helper()
	address := netip.MustParseAddrPort(strings.TrimPrefix(r.url, "http://"))
	transport := &http.Transport{
		DisableKeepAlives: true,
		DialContext:       func(context.Context, string, string) (net.Conn, error) { return dialAs(uid, address), nil },
	}
	return r.finish(must(transport.RoundTrip(r.request(line, "", headers...))))
}

func needRoot(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can connect as a second user")
	}
}

func TestOtherUsersNeedAToken(t *testing.T) {
	needRoot(t)
	r := start(t)
	for line, isPublic := range describedRequests() {
		a := r.doAs(otherUser, line)
		if isPublic || line == "GET /metrics" {
			same(t, line, a.StatusCode, http.StatusOK)
			continue
		}
		refusal := decode[problem](a.body)
		same(t, line, []any{a.StatusCode, refusal.Code}, "[403 forbidden_user]")
		contains(t, refusal.Hint, "--token-file")
	}
	same(t, "root", r.doAs(0, "GET /v1/files").StatusCode, http.StatusOK)

	r = start(t, withToken("secret"))
	admitted := r.doAs(otherUser, "GET /v1/files", "Authorization: Bearer secret")
	same(t, "with the token", admitted.StatusCode, http.StatusOK)
}

func TestOwnerIsFoundInEveryAddressFamily(t *testing.T) {
	for _, c := range []struct{ listen, dial string }{
		{"127.0.0.1", "127.0.0.1"},
		{"127.0.0.2", "127.0.0.2"},
		{"127.0.0.1", "::ffff:127.0.0.1"},
		{"::1", "::1"},
	} {
		t.Run(c.dial, func(t *testing.T) {
			listener, err := net.Listen("tcp", net.JoinHostPort(c.listen, "0"))
			if err != nil {
				t.Skip(err)
			}
			defer listener.Close()
			server := listener.Addr().(*net.TCPAddr).AddrPort()
			user := os.Geteuid()
			if user == 0 {
				user = otherUser
			}
			client := dialAs(user, netip.AddrPortFrom(netip.MustParseAddr(c.dial), server.Port()))
			accepted := must(listener.Accept())
			defer accepted.Close()
			same(t, "the owner", must(socketOwner(accepted.RemoteAddr().(*net.TCPAddr).AddrPort(), server)), user)

			client.Close()
			if checkOwner(accepted) == nil {
				t.Error("a socket that no process holds is taken for root's")
			}
		})
	}
}

func TestNoOwnerWithoutAConnection(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	listening := listener.Addr().(*net.TCPAddr).AddrPort()
	if _, err := socketOwner(listening, listening); err == nil {
		t.Error("a listener stands in for a connection")
	}
	listener.Close()
	if _, err := socketOwner(listening, listening); err == nil {
		t.Error("an unused port has an owner")
	}
}
