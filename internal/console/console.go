// Package console is a plain page on which to chat in a local room and see what
// became of each message. It does everything through the HTTP API.
package console

import (
	"embed"
	"net/http"
)

//go:embed index.html console.css console.js
var files embed.FS

// policy lets the page load nothing from outside and run no script but its own.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " +
	"base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// Register adds the page's routes.
func Register(mux *http.ServeMux) {
	server := http.FileServerFS(files)
	for _, path := range []string{"/{$}", "/console.css", "/console.js"} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Security-Policy", policy)
			server.ServeHTTP(w, r)
		})
	}
}
