// Package web serves Prism over HTTP: the REST API, the console, and what a
// monitor asks for.
package web

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prism/prism/cmd/prism/internal/web/api"
	"github.com/prism/prism/cmd/prism/internal/web/console"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront"
)

// policy lets a page load nothing but Prism's own files, and run no text within it.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Config says what to serve.
type Config struct {
	Server *sqlfront.Server
	// Engine is asked for its health and for counts. Users' requests go to Server.
	Engine *engine.Engine
	Log    *slog.Logger
	Now    func() time.Time
}

// Handler returns the handler of every route.
func Handler(config Config) http.Handler {
	rest, pages := api.New(config.Server, config.Log, config.Now), console.New(config.Server, config.Log, config.Now)
	m := newMonitor(config.Engine, config.Log)
	mux := http.NewServeMux()
	mux.Handle("/api/", rest)
	mux.Handle("/ccx/", rest)
	mux.Handle("/", pages)
	mux.HandleFunc("GET /healthz", m.health)
	mux.Handle("GET /metrics", m.metrics())
	return m.observe(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	}))
}

// Serve takes a listener's connections, with TLS alone if it has a
// configuration. Stop lets requests end until its ctx does.
func Serve(config Config, listener net.Listener, secure *tls.Config) (stop func(context.Context)) {
	server := &http.Server{
		Handler: Handler(config), TLSConfig: secure.Clone(), ErrorLog: slog.NewLogLogger(config.Log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	scheme := "https://"
	if secure == nil {
		scheme = "http://"
	}
	config.Log.Info("serving the console and the API", "url", scheme+listener.Addr().String())
	if at, ok := listener.Addr().(*net.TCPAddr); ok && secure == nil && !at.IP.IsLoopback() {
		config.Log.Warn("passwords and tokens cross the network in the clear; give --tls-cert and --tls-key, or put a proxy with TLS in front")
	}
	go func() {
		serve := server.Serve
		if secure != nil {
			serve = func(l net.Listener) error { return server.ServeTLS(l, "", "") }
		}
		if err := serve(listener); !errors.Is(err, http.ErrServerClosed) {
			config.Log.Error("cannot serve HTTP", "error", err)
		}
	}()
	return func(ctx context.Context) {
		if server.Shutdown(ctx) != nil {
			_ = server.Close()
		}
	}
}
