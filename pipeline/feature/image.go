package feature

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"batchwell/pipeline/order"
	"batchwell/pipeline/picture"
	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// geometrySize counts source height and width, scale y and x, and offset y and x.
const geometrySize = 6

// image renders a feature's only image straight into its column.
func (x *Extractor) image(f *feature) error {
	img, err := x.onlyImage(f, 0)
	if err != nil {
		return err
	}
	return x.images.Render(x.ctx, x.job(f, img, func() ([]byte, error) {
		x.whole.shape = f.imageShape(x.whole.shape[:0], x.plans[f].Size())
		return x.column(f).Reserve(x.slot, x.whole.shape, nil)
	}))
}

// readImages renders one source's images, which share a draw, into x.part.
func (x *Extractor) readImages(f *feature, index int, v *record.Value) error {
	images, err := x.imagesOf(f, index, v)
	if err != nil {
		return err
	}
	p, plan, pixels := &x.part, x.plans[f], make([][]byte, len(images))
	for i, img := range images {
		if err := x.images.Render(x.ctx, x.job(f, img, func() (_ []byte, err error) {
			pixels[i], err = x.buffers.Alloc(plan.Bytes())
			return pixels[i], err
		})); err != nil {
			return err
		}
		p.items = f.imageShape(p.items, plan.Size())
	}
	if len(f.Shape) == 0 {
		p.Shape, p.items = append(p.Shape, p.items...), p.items[:0]
	} else {
		p.Shape = append(p.Shape, len(images), 0, 0, 0)
		f.layout.Shape[:len(p.Shape)].Enclose(p.Shape, p.items)
	}
	p.DType = f.DType
	p.Data, err = x.join(pixels)
	return err
}

func (x *Extractor) job(f *feature, img picture.Image, place func() ([]byte, error)) picture.Job {
	return picture.Job{
		Image: img, Recipe: f.recipe, RecipeKey: f.recipeKey, Plan: x.plans[f], Place: place,
		Draw: order.Draw(x.Seed, x.Epoch, x.record, f.layout.Name),
	}
}

func (x *Extractor) imageLength(f *feature) (uint32, error) {
	img, err := x.onlyImage(f, 0)
	if err == nil {
		err = x.images.Measure(x.ctx, x.job(f, img, nil))
	}
	if err != nil {
		return 0, err
	}
	size := x.plans[f].Size()
	return uint32(min(size.Y, math.MaxUint16)<<16 | min(size.X, math.MaxUint16)), nil
}

// onlyImage returns the first image of a source that must have one.
func (x *Extractor) onlyImage(f *feature, index int) (picture.Image, error) {
	v := x.field(f, index)
	if f.isMissing(v) {
		return picture.Image{}, x.missing(f, index, v)
	}
	images, err := x.imagesOf(f, index, v)
	if err != nil {
		return picture.Image{}, err
	}
	return images[0], nil
}

// imagesOf finds as many images in a value as the feature's shape asks for.
func (x *Extractor) imagesOf(f *feature, index int, v *record.Value) ([]picture.Image, error) {
	var images []picture.Image
	switch v.Kind {
	case record.Numbers:
		return nil, f.wrongKind(index, v)
	case record.File:
		images = append(images, picture.Image{File: &v.File})
	default:
		for position, value := range v.Bytes {
			switch {
			case v.Kind == record.Text && len(value) == 0 && f.Shape.Varies():
				continue
			case v.Kind == record.Text && position > 0 && len(f.Shape) == 0:
				if !bytes.Equal(value, v.Bytes[0]) {
					return nil, rowsDisagree(f, index, v.Bytes[0], value)
				}
				continue
			}
			img, err := x.locate(f, index, position, value)
			if err != nil {
				return nil, err
			}
			images = append(images, img)
		}
	}
	if _, err := reshape(nil, f.Shape, len(images)); err != nil {
		return nil, explain(err, "%v has the wrong number of images", f.From[index])
	}
	return images, nil
}

// locate takes a value as a file's name if the feature has a dir, and else as the image itself.
func (x *Extractor) locate(f *feature, index, position int, value []byte) (picture.Image, error) {
	if f.finder != nil {
		file, err := f.finder.Find(x.ctx, value)
		return picture.Image{File: &file}, err
	}
	file, record := x.data.Origin(x.record)
	identity := binary.AppendVarint(binary.AppendVarint(slices.Clone(file[:]), record), int64(position))
	return picture.Image{Encoded: value, Identity: append(identity, f.From[index].Name...)}, nil
}

func (f *feature) compileMask(env Environment) error {
	size := f.follows.recipe.FixedSize()
	f.extract, f.layout.Shape, f.finder = (*Extractor).mask, tensor.Shape{size.Y, size.X}, finderFor(f.Mask.Dir, env.Tree)
	for _, color := range f.Mask.Colors {
		f.colors = append(f.colors, [3]uint8{uint8(color[0]), uint8(color[1]), uint8(color[2])})
	}
	pad := make([]int32, 1)
	if tensor.Int32.Cast(tensor.BytesOf(pad), tensor.Int32.Size(), &tensor.Tensor{DType: f.DType, Data: f.layout.Pad}) >= 0 {
		return invalid("a mask's pad must be a whole number of at most 32 bits").WithHint("use the class that the loss ignores, such as 255 or -100")
	}
	f.maskPad = pad[0]
	return nil
}

func (x *Extractor) mask(f *feature) error {
	img, err := x.onlyImage(f, 0)
	if err != nil {
		return err
	}
	plan := x.plans[f.follows]
	values := tensor.Tensor{DType: tensor.Int32, Shape: tensor.Shape{plan.Size().Y, plan.Size().X}}
	dst, err := x.column(f).Reserve(x.slot, values.Shape, nil)
	if err != nil {
		return err
	}
	if values.Data, err = x.buffers.Alloc(values.Shape.Elements() * values.DType.Size()); err != nil {
		return err
	}
	if err := x.images.RenderMask(x.ctx, tensor.View[int32](values.Data), img, plan, f.colors, f.maskPad); err != nil {
		return err
	}
	return f.storeNumbers(0, dst, f.DType, f.DType.Size(), &values)
}

func (x *Extractor) geometry(f *feature) error {
	values := x.plans[f.follows].Geometry()
	return f.storeNumbers(0, x.column(f).Slot(x.slot), f.DType, f.DType.Size(), &tensor.Tensor{DType: tensor.Float32, Data: tensor.BytesOf(values[:])})
}
