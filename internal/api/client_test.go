package api_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gavel/gavel/internal/api"
)

func TestClientSaysWhenServerIsNotGavelOrIsGone(t *testing.T) {
	for _, status := range []int{http.StatusOK, http.StatusBadGateway} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprint(w, "<html>")
		}))
		client := api.Client{URL: server.URL}
		if _, err := client.Status(t.Context()); err == nil || !strings.Contains(err.Error(), "is that Gavel?") {
			t.Errorf("status %d gave the error %v", status, err)
		}
		server.Close()
		if _, err := client.Status(t.Context()); !errors.Is(err, api.ErrNotRunning) {
			t.Errorf("a closed port gave the error %v", err)
		}
	}
}
