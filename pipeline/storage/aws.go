package storage

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/endpointcreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/smithy-go/logging"
)

// defaultRegion is for STS and for stores other than AWS, which need some region in a signature.
const defaultRegion = "us-east-1"

var errRoleNotAllowed = errors.New("the machine's role is not to be used")

// awsSettings are what the AWS variables and files say.
type awsSettings struct {
	aws.Config
	env     config.EnvConfig
	profile config.SharedConfig
}

// loadAWSSettings sends no request. Unless instanceRole is set, its
// credentials never ask for the role of the machine, container or pod.
func loadAWSSettings(ctx context.Context, instanceRole bool) (*awsSettings, error) {
	env, err := config.NewEnvConfig()
	if err != nil {
		return nil, err
	}
	s := &awsSettings{env: env}
	options := []func(*config.LoadOptions) error{
		config.WithDefaultRegion(defaultRegion),
		config.WithDefaultsMode(aws.DefaultsModeStandard), // "auto" would ask the metadata service
		config.WithLogger(logging.Nop{}),
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(bypassProxyForMetadata)),
		config.WithAssumeRoleCredentialOptions(s.requoteSourceProcess),
	}
	if !instanceRole {
		options = append(options, withoutMetadata)
	}
	if !instanceRole && env.WebIdentityTokenFilePath != "" && !env.Credentials.HasKeys() {
		err = s.loadWithoutPodRole(ctx, options)
	} else {
		s.Config, err = config.LoadDefaultConfig(ctx, options...)
	}
	for _, source := range s.ConfigSources {
		profile, ok := source.(config.SharedConfig)
		if ok {
			s.profile = profile
		}
	}
	return s, err
}

// loadWithoutPodRole names the profile, which makes the SDK pass over the variables.
func (s *awsSettings) loadWithoutPodRole(ctx context.Context, options []func(*config.LoadOptions) error) (err error) {
	profile := config.WithSharedConfigProfile(cmp.Or(s.env.SharedConfigProfile, config.DefaultSharedConfigProfile))
	s.Config, err = config.LoadDefaultConfig(ctx, append(options, profile)...)
	_, missing := errors.AsType[config.SharedConfigProfileNotExistError](err)
	if missing && s.env.SharedConfigProfile == "" {
		none := aws.CredentialsProviderFunc(refuseRole)
		s.Config, err = config.LoadDefaultConfig(ctx, append(options, config.WithCredentialsProvider(none))...)
	}
	return err
}

func refuseRole(context.Context) (aws.Credentials, error) {
	return aws.Credentials{}, errRoleNotAllowed
}

func withoutMetadata(o *config.LoadOptions) error {
	o.EC2RoleCredentialOptions = func(machine *ec2rolecreds.Options) { machine.Client = noMetadata{} }
	o.EndpointCredentialOptions = func(container *endpointcreds.Options) {
		container.HTTPClient = noMetadata{}
		container.Retryer = aws.NopRetryer{}
		container.AuthorizationTokenProvider = nil
	}
	return nil
}

// noMetadata stands in for the clients of the machine's and the container's metadata services.
type noMetadata struct{}

func (noMetadata) Do(*http.Request) (*http.Response, error) { return nil, errRoleNotAllowed }

func (noMetadata) GetMetadata(
	context.Context, *imds.GetMetadataInput, ...func(*imds.Options),
) (*imds.GetMetadataOutput, error) {
	return nil, errRoleNotAllowed
}

var metadataIPv6 = netip.MustParsePrefix("fd00:ec2::/32")

// bypassProxyForMetadata keeps a proxy from answering with the role of its own machine.
func bypassProxyForMetadata(transport *http.Transport) {
	proxyFor := transport.Proxy
	transport.Proxy = func(r *http.Request) (*url.URL, error) {
		address, err := netip.ParseAddr(r.URL.Hostname())
		if err == nil && (address.IsLinkLocalUnicast() || metadataIPv6.Contains(address)) {
			return nil, nil
		}
		return proxyFor(r)
	}
}

// endpoint is "" if none is set.
func (s *awsSettings) endpoint(ctx context.Context) string {
	ignored, _, _ := config.GetIgnoreConfiguredEndpoints(ctx, s.ConfigSources)
	if ignored {
		return ""
	}
	ofService, _, _ := s.profile.GetServiceBaseEndpoint(ctx, "S3")
	return cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), s.env.BaseEndpoint, ofService, s.profile.BaseEndpoint)
}

// region is "" if none is set.
func (s *awsSettings) region() string { return cmp.Or(s.env.Region, s.profile.Region) }

func (s *awsSettings) dualStack() bool {
	return cmp.Or(s.env.UseDualStackEndpoint, s.profile.UseDualStackEndpoint) == aws.DualStackEndpointStateEnabled
}

// sourceProfile is the one that a chain of roles starts from.
func (s *awsSettings) sourceProfile() *config.SharedConfig {
	profile := &s.profile
	for profile.Source != nil {
		profile = profile.Source
	}
	return profile
}
