package bedrock_test

import (
	"io"
	"net/http"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"

	"github.com/gavel/gavel/model/modeltest"
)

// The bodies bypass the SDK's types, so this holds the stand-in to them: the SDK
// reads a reply with every kind of block, and must write the blocks back the same.
func TestStandInSpellsFieldsAsTheSDKDoes(t *testing.T) {
	const content = hello + "," + osloCall + "," + reasoning + "," + redacted + `,
		{"image":{"format":"png","source":{"bytes":"` + modeltest.PNG + `"}}},
		{"toolResult":{"toolUseId":"call_1","content":[{"text":"Snow."}]}},
		{"cachePoint":{"type":"default","ttl":"1h"}}`
	var x modeltest.Exchange
	client := sdk.New(sdk.Options{
		Region: "eu-west-1", BaseEndpoint: new("http://127.0.0.1"), Credentials: dummyCredentials,
		HTTPClient: modeltest.InProcess(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			x.Body, _ = io.ReadAll(r.Body)
			conversed("end_turn", content).ServeHTTP(w, r)
		})),
	})
	out, err := client.Converse(t.Context(), &sdk.ConverseInput{ModelId: new("m")})
	if err != nil {
		t.Fatal(err)
	}
	if u := out.Usage; *u.InputTokens != 8 || *u.CacheWriteInputTokens != 12 || *u.CacheReadInputTokens != 80 || *u.OutputTokens != 5 {
		t.Errorf("usage = %+v", u)
	}
	said := out.Output.(*types.ConverseOutputMemberMessage).Value
	if _, err := client.Converse(t.Context(), &sdk.ConverseInput{ModelId: new("m"), Messages: []types.Message{said}}); err != nil {
		t.Fatal(err)
	}
	x.WantSent(t, "messages", `[{"role":"assistant","content":[`+content+`]}]`)
}
