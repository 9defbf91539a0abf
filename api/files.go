package api

import (
	"context"
	"net/http"
	"path"
	"slices"
	"strings"

	"batchwell/pipeline/storage"
)

const (
	filesPerPage = 1000
	// maxListings bounds the folders whose whole listing is in memory at once.
	maxListings = 2
)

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
	page, err := s.pageOfFiles(c.ctx, dir, after)
	if err != nil {
		return err
	}
	return c.sendJSON(http.StatusOK, page)
}

func (s *Server) pageOfFiles(ctx context.Context, dir, after string) (filesPage, error) {
	if err := s.listings.Acquire(ctx, 1); err != nil {
		return filesPage{}, err
	}
	defer s.listings.Release(1)
	infos, err := s.Tree.List(ctx, dir)
	if err != nil {
		return filesPage{}, err
	}
	page := filesPage{Entries: []fileView{}, Total: len(infos)}
	first, found := slices.BinarySearchFunc(infos, after, func(info storage.Info, name string) int {
		return strings.Compare(path.Base(info.Path), name)
	})
	if found {
		first++
	}
	infos = infos[first:]
	if len(infos) > filesPerPage {
		infos = infos[:filesPerPage]
		page.Next = path.Base(infos[filesPerPage-1].Path)
	}
	for _, info := range infos {
		page.Entries = append(page.Entries, fileView{path.Base(info.Path), info.Path, info.Dir, info.Size})
	}
	return page, nil
}
