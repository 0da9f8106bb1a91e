package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

type s3Bucket struct {
	client *s3.Client
	name   string
	access
	// region changes if the service says that the bucket is in another.
	region atomic.Pointer[string]
}

func (s *Stores) newS3(ctx context.Context, a address) (backend, error) {
	if strings.ContainsAny(a.host, ":@") {
		return nil, errors.New("keys do not belong in an S3 URL, nor does a host: use AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and --endpoint")
	}
	// Away from EC2, asking its metadata service more than once would only be a longer wait.
	askOnce := config.WithEC2RoleCredentialOptions(func(o *ec2rolecreds.Options) { o.Client = imds.New(imds.Options{Retryer: aws.NopRetryer{}}) })
	settings, err := config.LoadDefaultConfig(ctx, config.WithSharedConfigProfile(s.Profile), config.WithLogger(logging.Nop{}), askOnce)
	if err != nil {
		return nil, err
	}
	b := &s3Bucket{name: a.host, remedy: "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, give --profile, or run aws sso login"}
	if s.Anonymous {
		b.lack = "--anonymous was given"
	} else if _, err := settings.Credentials.Retrieve(ctx); err == nil {
		b.as = "your AWS credentials"
	} else if b.lack = err.Error(); strings.Contains(b.lack, "IMDS") {
		b.lack = "none were found"
	}
	if b.as == "" {
		settings.Credentials = aws.AnonymousCredentials{}
	}
	b.region.Store(new(cmp.Or(settings.Region, "us-east-1")))
	b.client = s3.NewFromConfig(settings, func(o *s3.Options) {
		if s.Endpoint != "" {
			o.BaseEndpoint = &s.Endpoint
		}
		o.UsePathStyle, o.Retryer, o.ResponseChecksumValidation = o.BaseEndpoint != nil, aws.NopRetryer{}, aws.ResponseChecksumValidationWhenRequired
	})
	return b, nil
}

// call follows the service to the bucket's region.
func (b *s3Bucket) call(send func(inRegion func(*s3.Options)) error) error {
	for followed := false; ; followed = true {
		region := *b.region.Load()
		err := send(func(o *s3.Options) { o.Region = region })
		answer, answered := errors.AsType[*smithyhttp.ResponseError](err)
		if !answered || answer.HTTPStatusCode() < http.StatusMultipleChoices {
			return err
		}
		code := ""
		if named, hasCode := errors.AsType[smithy.APIError](err); hasCode {
			code = named.ErrorCode()
		}
		f, actual := b.refusal(answer.Response.Response, code), answer.Response.Header.Get("X-Amz-Bucket-Region")
		switch {
		case actual != "" && actual != region && !followed:
			b.region.Store(&actual)
			continue
		case code == "PermanentRedirect" || code == "AuthorizationHeaderMalformed" || code == "IllegalLocationConstraintException":
			f.message = fmt.Sprintf("wrong region (%s): the bucket is not in %s; set AWS_REGION to its own", code, region)
		case code == "InvalidObjectState":
			f.message = "the object is archived (InvalidObjectState): restore it first"
		case code == "RequestTimeout": // it comes as a 400
			f.status = http.StatusRequestTimeout
		}
		return f
	}
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (b *s3Bucket) get(ctx context.Context, key string, want span, version string) (r *reply, err error) {
	err = b.call(func(inRegion func(*s3.Options)) error {
		out, err := b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: &key, Range: new(want.header()), IfMatch: optional(version)}, inRegion)
		if err == nil {
			r = ranged(out.Body, aws.ToString(out.ContentRange), *cmp.Or(out.ContentLength, new(int64(-1))), aws.ToString(out.ETag))
		}
		return err
	})
	return r, err
}

func (b *s3Bucket) list(ctx context.Context, prefix string, deep bool, page string) (entries []Entry, next string, err error) {
	input := &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: &prefix, ContinuationToken: optional(page)}
	if !deep {
		input.Delimiter = new("/")
	}
	err = b.call(func(inRegion func(*s3.Options)) error {
		out, err := b.client.ListObjectsV2(ctx, input, inRegion)
		if err != nil {
			return err
		}
		for _, folder := range out.CommonPrefixes {
			entries = append(entries, Entry{aws.ToString(folder.Prefix), true, -1})
		}
		for _, object := range out.Contents {
			entries = append(entries, Entry{aws.ToString(object.Key), false, aws.ToInt64(object.Size)})
		}
		if aws.ToBool(out.IsTruncated) {
			next = aws.ToString(out.NextContinuationToken)
		}
		return nil
	})
	return entries, next, err
}
