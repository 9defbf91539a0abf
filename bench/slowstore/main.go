// Command slowstore serves folders as an S3 bucket on loopback, answering each request late.
// With -store it copies them to a real store instead, and is a proxy that delays its requests.
//
//	slowstore [-delay D] [-store URL -bucket NAME] ROOT FOLDER...
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/url"
	"os"
	"time"
)

func main() {
	delay := flag.Duration("delay", 20*time.Millisecond, "added to each request")
	store := flag.String("store", "", "a real store, as http://host:port; its keys are in the AWS variables")
	bucket := flag.String("bucket", "", "the bucket to make in that store")
	flag.Parse()
	if flag.NArg() < 2 {
		log.Fatal("expected ROOT FOLDER...")
	}
	log.Fatal(run(flag.Arg(0), flag.Args()[1:], *store, *bucket, *delay))
}

// run prints its address once it is ready.
func run(root string, folders []string, store, bucket string, delay time.Duration) error {
	files := os.DirFS(root)
	var objects []object
	for _, folder := range folders {
		found, err := objectsIn(files, folder)
		if err != nil {
			return err
		}
		objects = append(objects, found...)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	if store == "" {
		minimal, err := newMinimalStore(root, objects, delay)
		if err != nil {
			return err
		}
		fmt.Printf("http://%s\n", listener.Addr())
		return minimal.serve(listener)
	}
	target, err := url.Parse(store)
	if err != nil {
		return err
	}
	if err := upload(target.Host, bucket, root, objects); err != nil {
		return err
	}
	fmt.Printf("http://%s\n", listener.Addr())
	return serveProxy(listener, target.Host, delay)
}
