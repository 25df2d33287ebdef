package bedrock_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/modeltest"
)

func keyless(c *modeltest.Config) { c.APIKey = "" }

func signing(t *testing.T, source aws.CredentialsProvider, server http.HandlerFunc) model.Model {
	t.Helper()
	m, err := signingWith(source).New(modeltest.Config{Name: "m", BaseURL: "http://127.0.0.1", HTTPClient: modeltest.InProcess(server)})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func wantNoCredentials(t *testing.T, m model.Model) {
	t.Helper()
	_, err := m.Complete(t.Context(), modeltest.Greeting())
	failure, ok := errors.AsType[*model.Error](err)
	if !ok || failure.Kind != model.Transient || failure.Code != "no-credentials" || strings.Contains(err.Error(), "dummy-") {
		t.Errorf("error = %v, want a transient no-credentials without secrets", err)
	}
}

func TestSignatureCoversTheBodyThatIsSent(t *testing.T) {
	var got, want string
	m := signing(t, dummyCredentials, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if !bytes.Contains(body, []byte("Hi.")) {
			t.Errorf("body = %s", body)
		}
		sum := sha256.Sum256(body)
		at, _ := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
		again := r.Clone(r.Context())
		if err := v4.NewSigner().SignHTTP(r.Context(), dummyCredentials.Value, again, hex.EncodeToString(sum[:]), "bedrock", "eu-west-1", at); err != nil {
			t.Error(err)
		}
		got, want = r.Header.Get("Authorization"), again.Header.Get("Authorization")
		standIn.Text.ServeHTTP(w, r)
	})
	if _, err := m.Complete(t.Context(), modeltest.Greeting()); err != nil || got != want {
		t.Errorf("Authorization:\n got %s\nwant %s\nerror: %v", got, want, err)
	}
}

func TestDefaultChainIsReadByCallsUntilItYields(t *testing.T) {
	file := filepath.Join(t.TempDir(), "credentials")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", file)
	var authorization string
	m := signing(t, nil, func(w http.ResponseWriter, r *http.Request) {
		authorization = r.Header.Get("Authorization")
		standIn.Text.ServeHTTP(w, r)
	})
	wantNoCredentials(t, m)

	if err := os.WriteFile(file, []byte("[default]\naws_access_key_id=AKIDPROFILE\naws_secret_access_key=dummy\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := m.Complete(t.Context(), modeltest.Greeting()); err != nil || !strings.Contains(authorization, "Credential=AKIDPROFILE/") {
		t.Errorf("Authorization = %q, want the profile's; error: %v", authorization, err)
	}
}

func TestCredentialsAreFetchedOnceAndNotBeforeACall(t *testing.T) {
	fetches := 0
	m := signing(t, aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
		fetches++
		return dummyCredentials.Value, nil
	}), standIn.Text.ServeHTTP)
	for _, want := range []int{0, 1, 1} {
		if fetches != want {
			t.Fatalf("fetched %d times, want %d", fetches, want)
		}
		if _, err := m.Complete(t.Context(), modeltest.Greeting()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestErrorsHoldNoCredentials(t *testing.T) {
	t.Run("output of a credential process", func(t *testing.T) {
		wantNoCredentials(t, signing(t, aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{}, &processcreds.ProviderError{Err: errors.New("parse failed of process output: dummy-secret")}
		}), standIn.Text.ServeHTTP))
	})
	t.Run("quoted session token", func(t *testing.T) {
		mismatch := apiError(403, "InvalidSignatureException", "The Canonical String should have been 'x-amz-security-token:"+sessionToken+"'")
		if x := standIn.Call(t, modeltest.Greeting(), mismatch, keyless); x.Err == nil || strings.Contains(x.Err.Error(), sessionToken) {
			t.Errorf("error = %v, want one without the token", x.Err)
		}
	})
}
