package demo

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
)

const segmentedScenes = 64

// writeSegmentation writes scenes in images/, and in masks/ the class of each of their pixels: 0 for the background.
func writeSegmentation(folder string) error {
	for n := range segmentedScenes {
		s := sceneOf(n)
		picture, err := encodeJPEG(s.picture)
		var mask bytes.Buffer
		err = errors.Join(err, png.Encode(&mask, s.classMask()))
		err = errors.Join(err, writeFile(picture, folder, "images", fmt.Sprintf("%03d.jpg", n)))
		err = errors.Join(err, writeFile(mask.Bytes(), folder, "masks", fmt.Sprintf("%03d.png", n)))
		if err != nil {
			return err
		}
	}
	return nil
}

func (s scene) classMask() *image.Gray {
	mask := image.NewGray(s.picture.Rect)
	for _, o := range s.objects {
		for y := o.box.Min.Y; y < o.box.Max.Y; y++ {
			for x := o.box.Min.X; x < o.box.Max.X; x++ {
				if o.has(x, y) {
					mask.SetGray(x, y, color.Gray{Y: uint8(o.label)})
				}
			}
		}
	}
	return mask
}
