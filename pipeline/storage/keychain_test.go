package storage

import (
	"context"
	"errors"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
)

var errOutage = errors.New("outage")

// An issuer numbers its keys by the fetch that made them.
type issuer struct {
	*testing.T
	keychain
	lifetime, delay time.Duration
	source          string
	down, empty     bool
	fetches         int
}

func withIssuer(t *testing.T, test func(*issuer)) {
	synctest.Test(t, func(t *testing.T) {
		i := &issuer{T: t}
		i.fetch = i.issue
		test(i)
	})
}

func (i *issuer) issue(context.Context) (aws.Credentials, error) {
	i.fetches++
	time.Sleep(i.delay)
	if i.down {
		return aws.Credentials{}, errOutage
	}
	if i.empty {
		return aws.Credentials{}, nil
	}
	return aws.Credentials{
		AccessKeyID: strconv.Itoa(i.fetches), SecretAccessKey: "s", Source: i.source,
		CanExpire: i.lifetime != 0, Expires: time.Now().Add(i.lifetime),
	}, nil
}

// after expects these keys once some time has passed, and lets a quick renewal end.
func (i *issuer) after(pause time.Duration, want string) aws.Credentials {
	i.Helper()
	time.Sleep(pause)
	keys, err := i.get(i.Context())
	if err != nil || keys.AccessKeyID != want {
		i.Errorf("got the keys %q (%v), want %q", keys.AccessKeyID, err, want)
	}
	synctest.Wait()
	return keys
}

func TestKeysAreRenewedEarlyAndNoRequestWaits(t *testing.T) {
	withIssuer(t, func(i *issuer) {
		i.lifetime = time.Hour
		i.after(0, "1")
		i.after(29*time.Minute, "1")
		i.delay = 10 * time.Second
		i.after(2*time.Minute, "1")
		i.after(5*time.Second, "1")
		i.after(6*time.Second, "2")
		i.after(2*time.Hour, "3")
	})
}

func TestValidKeysOutlastFailedRenewals(t *testing.T) {
	withIssuer(t, func(i *issuer) {
		i.lifetime = time.Hour
		i.after(0, "1")
		i.down = true
		for range 3599 {
			i.after(time.Second, "1")
		}
		if i.fetches < 30 || i.fetches > 50 {
			i.Errorf("%d fetches in half an hour of outage", i.fetches)
		}
		time.Sleep(2 * time.Second)
		if _, err := i.get(i.Context()); !errors.Is(err, errOutage) {
			i.Errorf("with expired keys, got %v", err)
		}
		i.down = false
		i.after(renewalPause, strconv.Itoa(i.fetches+1))
	})
}

func TestFiledKeysAreReadAgainAndAProcessIsNotRunAgain(t *testing.T) {
	withIssuer(t, func(i *issuer) {
		i.after(0, "1")
		i.after(rereadKeysAfter, "1")
		i.after(0, "2")
		i.empty = true
		i.after(rereadKeysAfter, "2")
		i.after(0, "2")
	})
	withIssuer(t, func(i *issuer) {
		i.source = processcreds.ProviderName
		i.after(0, "1")
		i.after(24*time.Hour, "1")
		i.after(0, "1")
	})
}

func TestManyRefusalsMakeOneRenewal(t *testing.T) {
	withIssuer(t, func(i *issuer) {
		first := i.after(0, "1")
		for range 2 {
			if !i.replace(i.Context(), first) {
				i.Error("the first keys were not replaced")
			}
		}
		if i.replace(i.Context(), i.after(0, "2")) {
			i.Error("the second keys were replaced at once")
		}
	})
}
