package storage

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

// storeVariable makes BenchmarkReadingAPhoto be the store, on the listener that it inherits.
const storeVariable = "BATCHWELL_TEST_BE_STORE"

// BenchmarkReadingAPhoto gives the CPU time of one request. The store is another process, so that it adds none.
func BenchmarkReadingAPhoto(b *testing.B) {
	photo := noise(110 << 10)
	if os.Getenv(storeVariable) != "" {
		check(http.Serve(must(net.FileListener(os.NewFile(3, "listener"))), lateObject(photo)))
	}
	mockAWS(b, http.NotFound)
	b.Setenv("AWS_ACCESS_KEY_ID", "key")
	b.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	blob := blobOf(b, openWith(b, Options{Endpoint: startStore(b)}, "d=s3://bucket"), "d/train/n01440764/10026.jpg")
	b.SetParallelism(32)
	b.ReportAllocs()
	b.ResetTimer()
	before := cpuTime()
	b.RunParallel(func(reads *testing.PB) {
		content := make([]byte, len(photo))
		for reads.Next() {
			check(blob.Read(b.Context(), Range{0, content}))
		}
	})
	b.ReportMetric(float64((cpuTime()-before).Microseconds())/float64(b.N), "CPU-µs/op")
}

func lateObject(content []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(20 * time.Millisecond)
		w.Header().Set("ETag", `"9b2cf535f27731c974343645a3985328"`)
		w.Header().Set("Last-Modified", "Mon, 01 Jan 2024 00:00:00 GMT")
		w.Header().Set("Content-Type", "image/jpeg")
		w.Header().Set("Content-Length", fmt.Sprint(len(content)))
		if r.Method == http.MethodGet {
			w.Header().Set("Content-Range", fmt.Sprintf("bytes 0-%d/%d", len(content)-1, len(content)))
			w.WriteHeader(http.StatusPartialContent)
			_, _ = w.Write(content)
		}
	}
}

func startStore(b *testing.B) (endpoint string) {
	listener := must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	defer listener.Close()
	socket := must(listener.File())
	defer socket.Close()
	store := exec.CommandContext(b.Context(), os.Args[0], "-test.run=^$", "-test.bench=^"+b.Name()+"$")
	store.Env = append(os.Environ(), storeVariable+"=1")
	store.ExtraFiles = []*os.File{socket}
	check(store.Start())
	b.Cleanup(func() { _ = store.Wait() }) // it is killed
	return "http://" + listener.Addr().String()
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
