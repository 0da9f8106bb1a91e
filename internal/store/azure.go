package store

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
)

// azureContainer speaks the Blob API, which Data Lake accounts answer too.
type azureContainer struct {
	client *container.Client
	access
}

// newAzure takes az://container/ or abfs://container@account.dfs.core.windows.net/, and the Azure CLI's variables.
func (s *Stores) newAzure(ctx context.Context, a address) (_ backend, err error) {
	name, host, hasHost := strings.Cut(a.host, "@")
	own, connection := os.Getenv("AZURE_STORAGE_ACCOUNT"), os.Getenv("AZURE_STORAGE_CONNECTION_STRING")
	account, _, _ := strings.Cut(cmp.Or(host, own), ".")
	if !strings.Contains(host, ".") {
		host = account + ".blob.core.windows.net"
	}
	given := cmp.Or(s.Endpoint, os.Getenv("AZURE_STORAGE_SERVICE_ENDPOINT"))
	endpoint := cmp.Or(given, "https://"+strings.Replace(host, ".dfs.", ".blob.", 1))
	url := strings.TrimSuffix(endpoint, "/") + "/" + name
	options := &container.ClientOptions{Transport: s.client, Retry: policy.RetryOptions{MaxRetries: -1}}
	c := &azureContainer{as: "your Azure credentials", remedy: "run az login, or set AZURE_STORAGE_KEY, AZURE_STORAGE_SAS_TOKEN or AZURE_STORAGE_CONNECTION_STRING"}
	// An account's secrets never go to another account, nor any to a host that is neither Azure's nor the given endpoint.
	key, signature := os.Getenv("AZURE_STORAGE_KEY"), os.Getenv("AZURE_STORAGE_SAS_TOKEN")
	isAzure := given != "" || slices.ContainsFunc([]string{".core.windows.net", ".core.usgovcloudapi.net", ".core.chinacloudapi.cn", ".fabric.microsoft.com"},
		func(domain string) bool { return strings.HasSuffix(host, domain) })
	if own != "" && own != account || !isAzure {
		key, signature = "", ""
	}
	switch signature = cmp.Or(a.query, signature); {
	case connection != "" && !s.Anonymous && s.Endpoint == "" && a.query == "" && (!hasHost || strings.Contains(connection+";", "AccountName="+account+";")):
		if c.client, err = container.NewClientFromConnectionString(connection, name, options); err != nil {
			err = errors.New("AZURE_STORAGE_CONNECTION_STRING is malformed")
		}
	case account == "" && s.Endpoint == "":
		err = errors.New("which storage account? Set AZURE_STORAGE_ACCOUNT, or write abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH")
	case s.Anonymous:
		c.as, c.lack = "", "--anonymous was given"
	case signature != "":
		url += "?" + strings.TrimPrefix(signature, "?")
	case key != "":
		var shared *container.SharedKeyCredential
		if shared, err = container.NewSharedKeyCredential(account, key); err != nil {
			return nil, errors.New("AZURE_STORAGE_KEY is not base64")
		}
		c.client, err = container.NewClientWithSharedKeyCredential(url, shared, options)
	default:
		if c.client = signIn(ctx, url, options, isAzure); c.client == nil {
			c.as, c.lack = "", "none were found"
		}
	}
	if c.client == nil && err == nil {
		c.client, err = container.NewClientWithNoCredential(url, options)
	}
	return c, err
}

// signIn returns nil if the standard chain gives no token, or one may not be sent there.
func signIn(ctx context.Context, url string, options *container.ClientOptions, isAzure bool) *container.Client {
	if !isAzure || !strings.HasPrefix(url, "https://") {
		return nil
	}
	identity, err := azidentity.NewDefaultAzureCredential(nil)
	if err == nil {
		_, err = identity.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{"https://storage.azure.com/.default"}})
	}
	if err != nil {
		return nil
	}
	client, _ := container.NewClient(url, identity, options)
	return client
}

func (c *azureContainer) explain(err error) error {
	answer, answered := errors.AsType[*azcore.ResponseError](err)
	if !answered {
		return err
	}
	// Azure tells strangers that a private container is not there, or that the account allows no strangers.
	if c.as == "" && (answer.ErrorCode == "ResourceNotFound" || answer.ErrorCode == "PublicAccessNotPermitted") {
		answer.RawResponse.StatusCode = http.StatusUnauthorized
	}
	return c.refusal(answer.RawResponse, answer.ErrorCode)
}

func isFolder(metadata map[string]*string) bool {
	for name, value := range metadata {
		if strings.EqualFold(name, "hdi_isfolder") && value != nil && *value == "true" {
			return true
		}
	}
	return false
}

func valueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

func (c *azureContainer) get(ctx context.Context, key string, want span, version string) (*reply, error) {
	client, earlier := c.client.NewBlobClient(key), 0
	// Azure has no ranges that count from the end.
	if want.offset < 0 {
		properties, err := client.GetProperties(ctx, nil)
		switch {
		case err != nil:
			return nil, c.explain(err)
		case isFolder(properties.Metadata):
			return nil, ErrFolder
		case valueOf(properties.ContentLength) == 0:
			return &reply{body: http.NoBody}, nil
		}
		want, version, earlier = want.within(*properties.ContentLength), string(valueOf(properties.ETag)), 1
	}
	answer, err := client.DownloadStream(ctx, &blob.DownloadStreamOptions{
		Range:            blob.HTTPRange{Offset: want.offset, Count: want.length},
		AccessConditions: &blob.AccessConditions{ModifiedAccessConditions: &blob.ModifiedAccessConditions{IfMatch: new(azcore.ETag(version))}},
	})
	if err != nil {
		return nil, c.explain(err)
	}
	r := ranged(answer.Body, valueOf(answer.ContentRange), valueOf(answer.ContentLength), string(valueOf(answer.ETag)))
	r.earlier = earlier
	return r, nil
}

func (c *azureContainer) list(ctx context.Context, prefix string, deep bool, page string) (entries []Entry, next string, err error) {
	var items []*container.BlobItem
	include := container.ListBlobsInclude{Metadata: true}
	if deep {
		answer, err := c.client.NewListBlobsFlatPager(&container.ListBlobsFlatOptions{Prefix: optional(prefix), Marker: optional(page), Include: include}).NextPage(ctx)
		if err != nil {
			return nil, "", c.explain(err)
		}
		items, next = valueOf(answer.Segment).BlobItems, valueOf(answer.NextMarker)
	} else {
		answer, err := c.client.NewListBlobsHierarchyPager("/", &container.ListBlobsHierarchyOptions{Prefix: optional(prefix), Marker: optional(page), Include: include}).NextPage(ctx)
		if err != nil {
			return nil, "", c.explain(err)
		}
		for _, folder := range valueOf(answer.Segment).BlobPrefixes {
			entries = append(entries, Entry{valueOf(folder.Name), true, -1})
		}
		items, next = valueOf(answer.Segment).BlobItems, valueOf(answer.NextMarker)
	}
	for _, item := range items {
		if !isFolder(item.Metadata) {
			entries = append(entries, Entry{valueOf(item.Name), false, valueOf(valueOf(item.Properties).ContentLength)})
		}
	}
	return entries, next, nil
}
