package infer

import (
	"path"
	"slices"

	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// tieMasks makes each image that holds classes a mask of the photo of its size. Those are images with a palette,
// and grey ones under a name such as mask. An evident mask without a photo is left out: its colours mean nothing.
func tieMasks(proposals []*proposal) {
	var photos, masks []*proposal
	for _, p := range proposals {
		switch {
		case !p.is(spec.KindImage):
		case p.holdsClasses():
			masks = append(masks, p)
		case p.isNamedMask() && p.Traits.has(storedFile):
			p.note(`it is read as a picture, since it has colours or is a JPEG; for classes that follow an image, ` +
				`write "mask": {"image": ..., "colors": [...]} in place of "image"`)
		case len(p.feature.Shape) == 0:
			photos = append(photos, p)
		}
	}
	for _, p := range masks {
		photo := slices.IndexFunc(photos, func(photo *proposal) bool { return p.Images.sameSizes(&photo.Images) })
		switch {
		case photo >= 0 && len(p.feature.Shape) == 0:
			p.proposeMask(photos[photo])
		case p.Images.Palette > 0 && p.isNamedMask():
			p.leftOut = `it holds palette masks, and "mask" reads one a record, beside an image of its size`
		}
	}
}

func (p *proposal) holdsClasses() bool {
	images := &p.Images
	exact := images.Sampled > 0 && images.Palette+images.Levels == images.Sampled
	return exact && (images.Palette > 0 || p.isNamedMask())
}

func (p *proposal) isNamedMask() bool {
	return hasWord(p.key().Name, maskWords) || len(p.dirs) > 0 && hasWord(path.Base(p.dirs[0]), maskWords)
}

func (p *proposal) proposeMask(photo *proposal) {
	p.feature.Image = nil
	p.feature.Mask = &spec.Mask{Image: photo.name(), Dir: p.dirs}
	p.feature.DType = tensor.Uint8
	if p.Images.Deep > 0 {
		p.feature.DType = tensor.Int32
	}
	p.finding.Kind = kindMask
	p.finding.Notes = nil
	p.note(`it is read as the classes of %q; if it is a picture, write "image": {} in place of "mask"`, photo.name())
}
