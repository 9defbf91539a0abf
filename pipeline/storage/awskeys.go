package storage

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"

	"batchwell/pipeline/fault"
)

// fetchKeys reads the settings again each time, so that a running server sees
// rotated keys and a new login. It gives empty keys if none are set up.
func fetchKeys(ctx context.Context, instanceRole bool) (aws.Credentials, error) {
	s, err := loadAWSSettings(ctx, instanceRole)
	if err != nil {
		return aws.Credentials{}, noKeys("the AWS files").WithHint("mend the server's AWS config and credentials files")
	}
	if !s.env.Credentials.HasKeys() && os.Getenv("AWS_ACCESS_KEY_ID")+os.Getenv("AWS_SECRET_ACCESS_KEY") != "" {
		return aws.Credentials{}, noKeys("the AWS variables").
			WithHint("start the server with both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or with neither")
	}
	keys, err := s.requoted(s.Credentials).Retrieve(ctx)
	if err == nil || errors.Is(err, errRoleNotAllowed) && s.profile.RoleARN == "" {
		return keys, nil
	}
	return aws.Credentials{}, s.explain(err)
}

// explain repeats at most an error's code: its text may quote a key.
func (s *awsSettings) explain(err error) error {
	var code string
	answer, ok := errors.AsType[smithy.APIError](err)
	if ok && errorCode.MatchString(answer.ErrorCode()) {
		code = " (" + answer.ErrorCode() + ")"
	}
	_, ofProcess := errors.AsType[*processcreds.ProviderError](err)
	profile := "the AWS profile " + fault.Quote(s.profile.Profile) + code
	switch {
	case errors.Is(err, errRoleNotAllowed):
		return noKeys(profile).WithHint("it builds on the machine's role: start the server with --s3-instance-role")
	case ofProcess:
		return noKeys(profile).WithHint("run its credential_process as the server's user: it must print keys as JSON")
	case s.sourceProfile().SSOAccountID != "":
		return noKeys(profile).WithHint("run `aws sso login` as the server's user; the server needs no restart")
	case s.profile.RoleARN != "", s.profile.LoginSession != "":
		return noKeys(profile).WithHint("check that `aws sts get-caller-identity` works for the server's user")
	}
	return noKeys("the instance role" + code).
		WithHint("give the machine or pod a role, or start the server without --s3-instance-role")
}

func noKeys(source string) *fault.Error {
	return fault.New(fault.Unavailable, "store_credentials",
		"no keys for the object store could be had from %s", source)
}

// requoted replaces a provider that runs a credential_process by one that runs it as it was written.
func (s *awsSettings) requoted(provider aws.CredentialsProvider) aws.CredentialsProvider {
	if !aws.IsCredentialsProvider(provider, (*processcreds.Provider)(nil)) {
		return provider
	}
	return aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
		return processcreds.NewProvider(requote(s.sourceProfile().CredentialProcess)).Retrieve(ctx)
	})
}

func (s *awsSettings) requoteSourceProcess(role *stscreds.AssumeRoleOptions) {
	client, ok := role.Client.(*sts.Client)
	if ok {
		role.Client = sts.New(client.Options(), func(o *sts.Options) { o.Credentials = s.requoted(o.Credentials) })
	}
}

// requote restores the quotes that the SDK takes off both ends of a setting,
// which spoils "/my tools/keys" and "/my tools/keys" "my account".
func requote(command string) string {
	program := command
	quote := `"`
	at := strings.IndexAny(command, `"'`)
	if at >= 0 {
		program = command[:at]
		quote = command[at : at+1]
	}
	if _, err := exec.LookPath(program); err != nil {
		return command
	}
	return quote + command + quote
}
