package main

import "github.com/alecthomas/kong"

// flagHelp is apart from the flags because a struct tag cannot be broken over lines.
var flagHelp = kong.Vars{
	"data": "A folder that may be read, or NAME=s3://bucket/prefix. A named one appears under NAME/. " +
		"Repeat the flag for more; in the variable, separate them with commas.",
	"state_dir": "Folder for registered specs, indexes and inflated copies. Default: " +
		"~/.local/state/batchwell.",
	"memory_limit": "Budget for everything held in memory. Default: half of the machine's, or 80% of the " +
		"cgroup's limit if that is less.",
	"workers":          "Decode workers, shared fairly by all streams. Default: one per CPU.",
	"s3_endpoint":      "The object store's address. Default: AWS_ENDPOINT_URL, or AWS itself.",
	"s3_instance_role": "Take the store's credentials from the machine's or container's role.",
	"listen":           "Address to listen on. Any but loopback needs a token.",
	"cache_size":       "Size of the decoded-image cache; 0 turns it off. Default: a quarter of the memory limit.",
	"cache_dir":        "Keep that cache in this folder, across restarts.",
	"token_file": "File with the bearer token that clients must send. Without one, Linux serves only this " +
		"user and root. A new token is picked up while running.",
	"tls_cert":     "Serve HTTPS with this PEM certificate chain. A renewed one is picked up while running.",
	"tls_key":      "The certificate's PEM key.",
	"allow_host":   "A name by which a server on loopback is reached, such as a proxy's.",
	"idle_timeout": "Drop a client that takes none of a response for this long.",
	"drain_delay": "After SIGTERM, keep serving this long with /readyz at 503, while load balancers catch " +
		"up.",
	"drain_timeout": "Then give clients this long to take the batch being sent.",
	"log_level":     "debug, info, warn or error.",
	"pprof":         "Serve Go's profiles on this loopback address.",
}
