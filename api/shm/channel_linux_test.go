package shm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"batchwell/pipeline/memory"
)

var message = net.Buffers{[]byte("one "), []byte("batch")}

const messageSize = 9

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// connect gives both ends of a TCP connection.
func connect(t *testing.T) (client, server net.Conn) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	client = must(net.Dial("tcp", listener.Addr().String()))
	server = must(listener.Accept())
	t.Cleanup(func() {
		client.Close()
		server.Close()
	})
	return client, server
}

func listenAt(client net.Conn) *net.UnixListener {
	name := fmt.Sprintf("@batchwell %s %s", client.LocalAddr(), client.RemoteAddr())
	return must(net.ListenUnix("unixpacket", &net.UnixAddr{Name: name}))
}

func open(t *testing.T, patience time.Duration, mapped *memory.Budget) (*Channel, *net.UnixConn) {
	client, server := connect(t)
	listener := listenAt(client)
	defer listener.Close()
	channel := Dial(server, patience, mapped)
	if channel == nil {
		t.Fatal("the client was not found")
	}
	lender := must(listener.AcceptUnix())
	t.Cleanup(func() { lender.Close() })
	return channel, lender
}

func newBuffer(t *testing.T, size int64, seals int) *os.File {
	file := os.NewFile(uintptr(must(unix.MemfdCreate("test", unix.MFD_ALLOW_SEALING))), "buffer")
	t.Cleanup(func() { file.Close() })
	if err := file.Truncate(size); err != nil {
		t.Fatal(err)
	}
	must(unix.FcntlInt(file.Fd(), unix.F_ADD_SEALS, seals))
	return file
}

func offer(t *testing.T, lender *net.UnixConn, count int, buffers ...*os.File) {
	var descriptors []int
	for _, buffer := range buffers {
		descriptors = append(descriptors, int(buffer.Fd()))
	}
	if _, _, err := lender.WriteMsgUnix(make([]byte, count), unix.UnixRights(descriptors...), nil); err != nil {
		t.Fatal(err)
	}
}

func holds(buffer *os.File, want []byte) bool {
	found := make([]byte, len(want))
	n, _ := buffer.ReadAt(found, 0)
	return bytes.Equal(found[:n], want)
}

func descriptorsOpen() int { return len(must(os.ReadDir("/proc/self/fd"))) }

func TestAClientThatDoesNotListenIsNotFound(t *testing.T) {
	_, server := connect(t)
	if Dial(server, time.Minute, memory.NewBudget(0)) != nil {
		t.Error("there is a channel")
	}
}

func TestAListenerOfAnotherUserGetsNoBatches(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can listen as a second user")
	}
	client, server := connect(t)
	listening := make(chan net.Listener)
	go func() {
		runtime.LockOSThread() // The thread ends with this goroutine.
		const otherUser = 54321
		// unix.Setresuid would change every thread.
		if _, _, errno := unix.RawSyscall(unix.SYS_SETRESUID, otherUser, otherUser, otherUser); errno != 0 {
			panic(errno)
		}
		listening <- listenAt(client)
	}()
	listener := <-listening
	defer listener.Close()
	if Dial(server, time.Minute, memory.NewBudget(0)) != nil {
		t.Error("there is a channel")
	}
}

func TestOnlySealedBuffersThatAreLargeEnoughAreWritten(t *testing.T) {
	channel, lender := open(t, time.Minute, memory.NewBudget(1<<20))
	defer channel.Close()
	onDisk := must(os.Create(t.TempDir() + "/file"))
	defer onDisk.Close()
	must(onDisk.Write(make([]byte, 100)))
	buffers := []*os.File{
		newBuffer(t, messageSize, unix.F_SEAL_SHRINK), newBuffer(t, messageSize-1, unix.F_SEAL_SHRINK),
		newBuffer(t, 100, 0), newBuffer(t, 100, unix.F_SEAL_SHRINK|unix.F_SEAL_WRITE), onDisk,
		newBuffer(t, 1<<40, unix.F_SEAL_SHRINK),
	}
	offer(t, lender, len(buffers)+1, buffers...)
	for i, want := range []bool{true, false, false, false, false, true} {
		placed := must(channel.Put(t.Context(), message, messageSize))
		if placed != want || holds(buffers[i], []byte("one batch")) != want {
			t.Errorf("offer %d: placed is %v", i, placed)
		}
	}
	if !channel.HasOffer() || must(channel.Put(t.Context(), message, messageSize)) || channel.HasOffer() {
		t.Error("the offer without a buffer was not taken once")
	}
	lender.Close()
	if must(channel.Put(t.Context(), message, messageSize)) {
		t.Error("a closed channel had an offer")
	}
}

func TestABufferThatHasGrownIsFilledWhole(t *testing.T) {
	channel, lender := open(t, time.Minute, memory.NewBudget(1<<20))
	defer channel.Close()
	buffer := newBuffer(t, 0, unix.F_SEAL_SHRINK)
	for _, size := range []int{10, 100_000, 50} {
		if err := buffer.Truncate(max(int64(size), must(buffer.Stat()).Size())); err != nil {
			t.Fatal(err)
		}
		data := bytes.Repeat([]byte{byte(size)}, size)
		offer(t, lender, 1, buffer)
		if !must(channel.Put(t.Context(), net.Buffers{data}, size)) || !holds(buffer, data) {
			t.Errorf("%d bytes did not arrive", size)
		}
	}
}

func TestMappingsAndDescriptorsAreBoundedAndGivenBack(t *testing.T) {
	for room, want := range map[int64]int64{0: 0, 3 * messageSize: 3, 1 << 20: mostMappings} {
		mapped := memory.NewBudget(room)
		channel, lender := open(t, time.Minute, mapped)
		before := descriptorsOpen()
		for range 2 * mostMappings {
			buffer := newBuffer(t, messageSize, unix.F_SEAL_SHRINK)
			offer(t, lender, 2, buffer, buffer)
			for range 2 {
				if !must(channel.Put(t.Context(), message, messageSize)) {
					t.Fatal("the message was not placed")
				}
			}
			buffer.Close()
		}
		leftOver := newBuffer(t, messageSize, unix.F_SEAL_SHRINK)
		offer(t, lender, 2, leftOver, leftOver)
		must(channel.Put(t.Context(), message, messageSize))
		leftOver.Close()
		if mapped.Used() != want*messageSize {
			t.Errorf("with room for %d bytes, %d are mapped", room, mapped.Used())
		}
		channel.Close()
		if left := descriptorsOpen() - (before - 1); mapped.Used() != 0 || left != 0 {
			t.Errorf("%d bytes and %d descriptors are left", mapped.Used(), left)
		}
	}
}

func TestTheWaitForAnOfferEnds(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for ctx, patience := range map[context.Context]time.Duration{t.Context(): time.Millisecond, ended: time.Hour} {
		channel, _ := open(t, patience, memory.NewBudget(0))
		if _, err := channel.Put(ctx, message, messageSize); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("with a patience of %v: %v", patience, err)
		}
		channel.Close()
	}
}
