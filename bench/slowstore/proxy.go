package main

import (
	"context"
	"io"
	"log"
	"net"
	"path/filepath"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"golang.org/x/sync/errgroup"
)

const uploadsAtOnce = 8

func upload(host, bucket, root string, objects []object) error {
	client, err := minio.New(host, &minio.Options{Creds: credentials.NewEnvAWS()})
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(context.Background())
	group.SetLimit(uploadsAtOnce)
	if err := client.MakeBucket(ctx, bucket, minio.MakeBucketOptions{}); err != nil {
		return err
	}
	for _, o := range objects {
		group.Go(func() error {
			options := minio.PutObjectOptions{DisableContentSha256: true}
			_, err := client.FPutObject(ctx, bucket, o.Key, filepath.Join(root, o.Key), options)
			return err
		})
	}
	return group.Wait()
}

// serveProxy relays TCP and parses nothing, so that the kernel moves the bodies.
func serveProxy(listener net.Listener, host string, delay time.Duration) error {
	for {
		client, err := listener.Accept()
		if err != nil {
			return err
		}
		go relay(client, host, delay)
	}
}

func relay(client net.Conn, host string, delay time.Duration) {
	defer client.Close()
	store, err := net.Dial("tcp", host)
	if err != nil {
		log.Print(err)
		return
	}
	go func() {
		defer store.Close()
		_, _ = io.Copy(lateWriter{store, delay}, client)
	}()
	_, _ = io.Copy(client, store)
}

// lateWriter delays each request once, since a request with no body comes in one piece.
type lateWriter struct {
	io.Writer
	delay time.Duration
}

func (w lateWriter) Write(p []byte) (int, error) {
	time.Sleep(w.delay)
	return w.Writer.Write(p)
}
