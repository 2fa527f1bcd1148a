package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// statusClientLeft is the status, which nobody receives, of a request that was given up.
const statusClientLeft = 499

var errEnough = errors.New("no more rows are wanted")

// A Problem is why a request cannot be done, in words for its sender.
type Problem struct {
	Status  int
	Message string
	// Field is the part of the request that is wrong, if that is known.
	Field string
}

func (p *Problem) Error() string { return p.Message }

// Refuse returns a problem.
func Refuse(status int, format string, args ...any) error {
	return &Problem{Status: status, Message: fmt.Sprintf(format, args...)}
}

// Invalid returns the problem with one part of a request.
func Invalid(field, format string, args ...any) error {
	return &Problem{Status: http.StatusBadRequest, Field: field, Message: fmt.Sprintf(format, args...)}
}

// NotFound is the problem with what does not exist, or is not the user's to see.
func NotFound(thing string) error {
	return Refuse(http.StatusNotFound, "there is no such %s, or you may not see it", thing)
}

// Explain returns the problem that an error is. Any other is Prism's own fault.
func Explain(err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	} else if errors.Is(err, context.Canceled) {
		return &Problem{Status: statusClientLeft, Message: "the request was canceled"}
	}
	return &Problem{Status: http.StatusInternalServerError, Message: "Prism could not answer; its log says why"}
}

// Is reports whether an error is a problem with a status.
func Is(err error, status int) bool { return err != nil && Explain(err).Status == status }

// classify makes a problem of a statement that the server refused.
func classify(err error) error {
	refusal, ok := errors.AsType[*mysql.MySQLError](err)
	if !ok || strings.HasPrefix(refusal.Message, "internal error") { // which has no number of its own
		return err
	}
	status := map[uint16]int{
		1040: http.StatusServiceUnavailable,
		1045: http.StatusUnauthorized,
		1044: http.StatusForbidden, 1142: http.StatusForbidden, 1227: http.StatusForbidden,
		1049: http.StatusNotFound, 1146: http.StatusNotFound,
		1205: http.StatusConflict, 1213: http.StatusConflict,
	}[refusal.Number]
	return &Problem{Status: cmp.Or(status, http.StatusBadRequest), Message: refusal.Message}
}
