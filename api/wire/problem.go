package wire

import (
	"net/http"

	"batchwell/pipeline/fault"
)

// Problem is an error as RFC 9457 describes it.
type Problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	*fault.Error
	// SpecLine and SpecColumn say where the posted spec has the key at fault.
	SpecLine   int64 `json:"spec_line,omitempty"`
	SpecColumn int64 `json:"spec_column,omitempty"`
	// RequestID finds the cause of an internal error in the log.
	RequestID string `json:"request_id,omitempty"`
}

var statuses = map[fault.Kind]int{
	fault.Internal:     http.StatusInternalServerError,
	fault.Invalid:      http.StatusBadRequest,
	fault.Unauthorized: http.StatusUnauthorized,
	fault.Forbidden:    http.StatusForbidden,
	fault.NotFound:     http.StatusNotFound,
	fault.Changed:      http.StatusConflict,
	fault.TooLarge:     http.StatusRequestEntityTooLarge,
	fault.BadData:      http.StatusUnprocessableEntity,
	fault.Overloaded:   http.StatusTooManyRequests,
	fault.Unavailable:  http.StatusServiceUnavailable,
	fault.NoSpace:      http.StatusInsufficientStorage,
}

// NewProblem gives an error the status of its kind.
func NewProblem(e *fault.Error) Problem {
	return Problem{Type: "about:blank", Error: e}.WithStatus(statuses[e.Kind])
}

// WithStatus is for the refusals of HTTP itself, which no kind stands for.
func (p Problem) WithStatus(status int) Problem {
	p.Status = status
	p.Title = http.StatusText(status)
	return p
}
