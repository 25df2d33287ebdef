package config

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/store/sqlite"
)

const (
	tokenVariable = "GAVEL_TOKEN"
	// These files lie beside the store, so that commands find the host that has it.
	tokenSuffix = ".token"
	urlSuffix   = ".url"
)

// Serve runs the host that the file describes until ctx ends. It calls ready,
// with the listener's URL, just before the host starts.
func (f *File) Serve(ctx context.Context, log *slog.Logger, ready func(host *gavel.Host, url string)) (err error) {
	r := &resolver{file: f}
	address, path := r.listen(), r.store()
	cfg, err := f.Host(log)
	if err := errors.Join(r.err(), err); err != nil {
		return err
	}
	if cfg.Store, err = sqlite.Open(ctx, path); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cfg.Store.Close()) }()
	if cfg.Token, err = token(path, true); err != nil {
		return err
	}
	if cfg.Listener, err = new(net.ListenConfig).Listen(ctx, "tcp", address); err != nil {
		return f.placed(fmt.Errorf(`%w: set listen, or pass --listen, to a free address such as "127.0.0.1:8478"`, err))
	}
	defer cfg.Listener.Close()
	host, err := gavel.New(cfg)
	if err != nil {
		return f.placed(err)
	}
	url := urlOf(cfg.Listener.Addr().String())
	if err := os.WriteFile(path+urlSuffix, []byte(url+"\n"), 0o600); err != nil {
		return err
	}
	defer os.Remove(path + urlSuffix)
	ready(host, url)
	return host.Run(ctx)
}

// Locate returns the URL and token by which to reach the file's host, should it be running.
func (f *File) Locate() (url, secret string, err error) {
	r := &resolver{file: f}
	address, path := r.listen(), r.store()
	if err := r.err(); err != nil {
		return "", "", err
	}
	noted, _ := os.ReadFile(path + urlSuffix) // there is none for a host elsewhere
	secret, err = token(path, false)
	return cmp.Or(strings.TrimSpace(string(noted)), urlOf(address)), secret, err
}

// Trial runs the file's agents on a store that is then thrown away, with no
// channels and no listener, for as long as use takes.
func (f *File) Trial(ctx context.Context, log *slog.Logger, use func(*gavel.Host) error) (err error) {
	cfg, err := f.Host(log)
	if err != nil {
		return err
	}
	for i := range cfg.Agents {
		cfg.Agents[i].Channels = nil
	}
	dir, err := os.MkdirTemp("", "gavel-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if cfg.Store, err = sqlite.Open(ctx, filepath.Join(dir, "trial.db")); err != nil {
		return err
	}
	defer cfg.Store.Close()
	host, err := gavel.New(cfg)
	if err != nil {
		return f.placed(err)
	}
	ctx, stop := context.WithCancel(ctx)
	ran := make(chan error, 1)
	go func() { ran <- host.Run(ctx) }()
	err = use(host)
	stop()
	return errors.Join(err, <-ran)
}

// token returns the environment's token, else the one kept beside the store. If
// there is none it returns "" or, with create, makes one.
func token(store string, create bool) (string, error) {
	if token := strings.TrimSpace(os.Getenv(tokenVariable)); token != "" {
		return token, nil
	}
	kept, err := os.ReadFile(store + tokenSuffix)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	token := strings.TrimSpace(string(kept))
	if !create {
		return token, nil
	}
	if token == "" {
		token = rand.Text()
		if err := os.WriteFile(store+tokenSuffix, []byte(token+"\n"), 0o600); err != nil {
			return "", err
		}
	}
	return token, os.Chmod(store+tokenSuffix, 0o600)
}

// urlOf returns a URL by which this machine reaches a listening address.
func urlOf(address string) string {
	if host, port, err := net.SplitHostPort(address); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		address = net.JoinHostPort("127.0.0.1", port)
	}
	return "http://" + address
}
