package api

import (
	"batchwell/pipeline/fault"
	"batchwell/pipeline/registry"
	"batchwell/pipeline/spec"
)

// settle waits for a spec to open or fail, and tells the registry.
func (s *Server) settle(parsed *spec.Spec) {
	id := parsed.ID()
	if _, already := s.watched.LoadOrStore(id, nil); already {
		return
	}
	defer s.watched.Delete(id)
	err := fault.Contain(func() error {
		_, status, err := s.tryOpen(s.serving, parsed)
		if s.serving.Err() == nil {
			s.Registry.Settle(id, status)
		}
		return err
	})
	if err != nil && s.serving.Err() == nil {
		s.Log.Warn("a registered dataset does not open", "dataset", id, "error", err, "cause", fault.From(err).Cause)
	}
}

// settleAll fails the registered specs that no longer parse, and opens those whose state is not known.
func (s *Server) settleAll() {
	for _, entry := range s.Registry.List() {
		if _, err := s.parseEntry(entry); err != nil {
			s.Log.Warn("a registered spec is refused", "dataset", entry.ID, "error", err)
			s.Registry.Settle(entry.ID, registry.Status{Failure: fault.From(err)})
		}
	}
	for _, entry := range s.Registry.List() {
		if entry.Status != (registry.Status{}) || s.serving.Err() != nil {
			continue
		}
		if parsed, err := s.parseEntry(entry); err == nil {
			s.settle(parsed)
		}
	}
}

func (s *Server) parseEntry(entry registry.Entry) (*spec.Spec, error) {
	content, err := s.Registry.JSON(entry)
	if err != nil {
		return nil, err
	}
	return spec.Parse(content, s.Limits)
}
