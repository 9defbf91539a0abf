// Package finder turns the names of images into files.
package finder

import "path"

// ImageExtensions lists how the names of image files end.
var ImageExtensions = []string{".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".jpe", ".jfif"}

// IsImageName reports whether a name ends as an image file's does.
func IsImageName(name string) bool { return isImageExtension(path.Ext(name)) }
