package trino

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// A Session is a client of Trino's HTTP protocol.
type Session struct{ header http.Header }

// NewSession returns a session with the server in this network namespace.
func NewSession() *Session {
	return &Session{http.Header{
		"X-Trino-User":                {"admin"},
		"X-Trino-Time-Zone":           {"UTC"},
		"X-Trino-Client-Capabilities": {"PARAMETRIC_DATETIME"},
	}}
}

// A Result holds values as JSON has them, with each number a [json.Number].
type Result struct {
	Columns []struct{ Name, Type string }
	Data    [][]any
}

// A page is one reply to a statement.
type page struct {
	Result
	NextURI string
	Error   *struct{ Message string }
}

// Run runs a statement, and cancels it if ctx ends first.
func (s *Session) Run(ctx context.Context, statement string) (Result, error) {
	var rows [][]any
	p, err := s.fetch(ctx, http.MethodPost, "http://"+address+"/v1/statement", statement)
	for err == nil {
		if p.Error != nil {
			return Result{}, errors.New(p.Error.Message)
		}
		rows = append(rows, p.Data...)
		next := p.NextURI
		if next == "" {
			return Result{p.Columns, rows}, nil
		}
		if p, err = s.fetch(ctx, http.MethodGet, next, ""); ctx.Err() != nil {
			_, _ = s.fetch(context.WithoutCancel(ctx), http.MethodDelete, next, "") // its reply is no page
		}
	}
	return Result{}, err
}

func (s *Session) fetch(ctx context.Context, method, url, body string) (p page, err error) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return p, err
	}
	request.Header = s.header.Clone()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return p, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return p, fmt.Errorf("%s answers %s", url, response.Status)
	}
	s.remember(response.Header)
	decoder := json.NewDecoder(response.Body)
	decoder.UseNumber()
	return p, decoder.Decode(&p)
}

// remember applies a reply's changes to the session, which is the client's to keep.
func (s *Session) remember(reply http.Header) {
	for _, name := range []string{"Catalog", "Schema"} {
		if value := reply.Get("X-Trino-Set-" + name); value != "" {
			s.header.Set("X-Trino-"+name, value)
		}
	}
	s.edit("X-Trino-Session", reply["X-Trino-Set-Session"], reply["X-Trino-Clear-Session"])
	s.edit("X-Trino-Prepared-Statement", reply["X-Trino-Added-Prepare"], reply["X-Trino-Deallocated-Prepare"])
}

// edit changes a header whose values are NAME=VALUE.
func (s *Session) edit(header string, set, removed []string) {
	for _, entry := range slices.Concat(set, removed) {
		name, _, _ := strings.Cut(entry, "=")
		s.header[header] = slices.DeleteFunc(s.header[header], func(old string) bool { return strings.HasPrefix(old, name+"=") })
	}
	s.header[header] = append(s.header[header], set...)
}
