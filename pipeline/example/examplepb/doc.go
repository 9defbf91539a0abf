// Package examplepb has generated types for TensorFlow's record messages. They
// write records, and tests compare the fast parser with them.
package examplepb

//go:generate protoc --go_out=. --go_opt=paths=source_relative example.proto
