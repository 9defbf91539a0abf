package storage

import (
	"context"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"

	"batchwell/pipeline/fault"
)

const (
	// rereadKeysAfter lets keys in a file be rotated under a running server.
	rereadKeysAfter = time.Minute
	// renewalPause is the least time between two renewals that have the same cause.
	renewalPause   = time.Second
	renewalTimeout = 30 * time.Second
	// never is as long as a server may run.
	never = 100 * 365 * 24 * time.Hour
)

// A keychain renews its keys in the background, from half way through their
// life. Whatever befalls a renewal, it goes on giving keys that are valid.
type keychain struct {
	fetch func(context.Context) (aws.Credentials, error)

	mutex sync.Mutex
	keys  aws.Credentials
	// held is false until a fetch has succeeded, if only in finding that there are no keys.
	held bool
	// problem is that of the last fetch.
	problem error
	renewAt time.Time
	// refusedAt is when a store's refusal last began a renewal.
	refusedAt time.Time
	// renewal is closed when the fetch under way ends, and nil if there is none.
	renewal chan struct{}
}

// get waits only if it holds no valid keys.
func (k *keychain) get(ctx context.Context) (aws.Credentials, error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if !time.Now().Before(k.renewAt) {
		k.startRenewal()
	}
	if k.valid() {
		return k.keys, nil
	}
	if err := k.awaitRenewal(ctx); err != nil {
		return aws.Credentials{}, err
	}
	return k.keys, k.problem
}

// replace is for keys that a store has refused. It reports whether there are others now.
func (k *keychain) replace(ctx context.Context, refused aws.Credentials) bool {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if !sameKeys(k.keys, refused) {
		return true
	}
	if time.Since(k.refusedAt) >= renewalPause {
		k.refusedAt = time.Now()
		k.startRenewal()
	}
	return k.awaitRenewal(ctx) == nil && !sameKeys(k.keys, refused)
}

func sameKeys(a, b aws.Credentials) bool {
	return a.AccessKeyID == b.AccessKeyID && a.SecretAccessKey == b.SecretAccessKey && a.SessionToken == b.SessionToken
}

func (k *keychain) valid() bool { return k.held && !k.keys.Expired() }

// awaitRenewal lets go of the mutex meanwhile.
func (k *keychain) awaitRenewal(ctx context.Context) error {
	renewal := k.renewal
	if renewal == nil {
		return nil
	}
	k.mutex.Unlock()
	defer k.mutex.Lock()
	select {
	case <-renewal:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (k *keychain) startRenewal() {
	if k.renewal != nil {
		return
	}
	k.renewal = make(chan struct{})
	go func() { k.finishRenewal(k.fetchInTime()) }()
}

func (k *keychain) fetchInTime() (keys aws.Credentials, err error) {
	defer fault.Recover(&err)
	ctx, cancel := context.WithTimeout(context.Background(), renewalTimeout)
	defer cancel()
	return k.fetch(ctx)
}

func (k *keychain) finishRenewal(keys aws.Credentials, err error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	close(k.renewal)
	k.renewal = nil
	k.problem = err
	// A file that is being rewritten has no keys for a moment.
	if err == nil && (keys.HasKeys() || !k.valid()) {
		k.keys = keys
		k.held = true
	}
	k.renewAt = time.Now().Add(max(k.untilRenewal(), renewalPause))
}

func (k *keychain) untilRenewal() time.Duration {
	switch {
	case !k.held:
		return 0
	case k.keys.CanExpire && k.problem != nil:
		return min(time.Until(k.keys.Expires)/2, rereadKeysAfter)
	case k.keys.CanExpire:
		return time.Until(k.keys.Expires) / 2
	case k.keys.Source == processcreds.ProviderName:
		return never // AWS's rule for a process that gives no expiry: it may ask for a password
	}
	return rereadKeysAfter
}
