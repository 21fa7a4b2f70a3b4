package aws

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
)

func TestPrices(t *testing.T) {
	offer := func(instanceType, usd string) string {
		return fmt.Sprintf(`{"product":{"attributes":{"instanceType":%q}},"terms":{
			"Reserved":{"A.R":{"priceDimensions":{"A.R.1":{"unit":"Hrs","pricePerUnit":{"USD":"9"}}}}},
			"OnDemand":{"A.O":{"priceDimensions":{"A.O.1":{"unit":"Hrs","pricePerUnit":{"USD":%q}}}}}}}`, instanceType, usd)
	}
	type filter struct{ Field, Value string }
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var query struct {
			NextToken string
			Filters   []filter
		}
		_ = json.NewDecoder(r.Body).Decode(&query)
		reply := map[string]any{}
		switch {
		case !strings.Contains(r.Header.Get("Authorization"), "/us-east-1/pricing/"):
		case slices.Contains(query.Filters, filter{"productFamily", "Cache Instance"}):
			node := func(usage, usd string) string {
				return strings.Replace(offer("cache.t4g.micro", usd), `"attributes":{`, `"attributes":{"cacheEngine":"Redis","usagetype":"`+usage+`",`, 1)
			}
			reply["PriceList"] = []string{node("SAE1-NodeUsage:cache.t4g.micro", "0.03"), node("SAE1-ExtendedSupportYr3-NodeUsage:cache.t4g.micro", "0.05")}
		case slices.Contains(query.Filters, filter{"productFamily", "Storage"}):
			disk := strings.NewReplacer(`"instanceType":""`, `"volumeApiName":"gp3","usagetype":"SAE1-EBS:VolumeUsage.gp3"`, "Hrs", "GB-Mo")
			reply["PriceList"] = []string{disk.Replace(offer("", "730"))}
		case len(query.Filters) != 6 || !slices.Contains(query.Filters, filter{"regionCode", "sa-east-1"}):
		case query.NextToken == "":
			reply["NextToken"], reply["PriceList"] = "2", []string{offer("t3.micro", "0.0168000000"), offer("p5e.48xlarge", "0.0000000000")}
		default:
			reply["PriceList"] = []string{offer("m5.large", "0.1530000000"), `{"product":{}}`}
		}
		_ = json.NewEncoder(w).Encode(reply)
	}))
	defer server.Close()
	client := NewClient(config.AWS{Endpoint: server.URL}, "eu-west-1", aws.Credentials{AccessKeyID: "a", SecretAccessKey: "b"})

	hourly, err := client.Prices(t.Context(), "sa-east-1")
	require.NoError(t, err)
	require.Equal(t, map[string]float64{"cache:redis:cache.t4g.micro": 0.03, "disk:gp3": 1, "t3.micro": 0.0168, "m5.large": 0.153}, hourly)
	_, err = client.Prices(t.Context(), "ap-east-9")
	require.ErrorContains(t, err, "lists no prices")
}
