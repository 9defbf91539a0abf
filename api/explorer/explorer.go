// Package explorer holds the page on which people look at their data.
package explorer

import (
	"embed"
	"path"
)

// Policy is the page's Content-Security-Policy. With no trusted types allowed,
// the browser refuses to read any string as HTML.
const Policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types 'none'"

//go:embed page
var page embed.FS

// contentTypes does not depend on the machine, as mime.TypeByExtension does.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// File returns one of the page's files.
func File(name string) (content []byte, contentType string, ok bool) {
	content, err := page.ReadFile("page/" + name)
	return content, contentTypes[path.Ext(name)], err == nil
}
