package api

import (
	"context"
	"net/http"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/listing"
)

const filesPerPage = 1000

type fileView struct {
	Name string `json:"name"`
	Path string `json:"path"`
	Dir  bool   `json:"dir"`
	Size int64  `json:"size"`
}

type filesPage struct {
	Entries []fileView `json:"entries"`
	// Total counts the whole folder.
	Total int `json:"total"`
	// Next is the "after" of the next page.
	Next string `json:"next,omitempty"`
}

func (s *Server) listFiles(c *call) error {
	var dir, after string
	if err := c.parseQuery(parameters{"path": text(&dir), "after": text(&after)}); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(c.ctx, s.IndexWait)
	defer cancel()
	page, err := s.pageOfFiles(ctx, dir, after)
	if err != nil {
		return err
	}
	return c.sendJSON(http.StatusOK, page)
}

func (s *Server) pageOfFiles(ctx context.Context, dir, after string) (page filesPage, err error) {
	lister := s.Engine.Lister()
	found := false
	viewErr := lister.Folder(dir).View(ctx, func(names listing.Names) {
		found = len(names.Dirs) > 0
		page, err = pageOf(names, after)
	})
	if viewErr != nil {
		return page, viewErr
	}
	if found {
		return page, err
	}
	if _, err := lister.Tree().Stat(ctx, dir); err != nil {
		return page, err
	}
	return page, fault.New(fault.BadData, "not_a_folder", "%s is a file, not a folder", fault.Quote(dir)).
		WithHint("list the folder that holds it")
}

func pageOf(names listing.Names, after string) (filesPage, error) {
	page := filesPage{Entries: []fileView{}, Total: len(names.Rows)}
	rows := names.Rows[names.From(after)+len(names.Named(after)):]
	if len(rows) > filesPerPage {
		rows = rows[:filesPerPage]
		page.Next = names.Table.Name(rows[filesPerPage-1])
	}
	for _, row := range rows {
		info, err := names.Table.Stat(row)
		if err == nil {
			page.Entries = append(page.Entries, fileView{names.Table.Name(row), info.Path, info.Dir, info.Size})
		} else if fault.From(err).Kind != fault.Changed { // A file may have gone since it was listed.
			return page, err
		}
	}
	return page, nil
}
