package feature

import "batchwell/pipeline/tensor"

// exactValues is coordinates as float64, which they stay until they have been moved.
type exactValues struct {
	outline
	values []float64
	// served is their place in the batch.
	served []byte
}

// exactReader reads as its numbers do, and stores float64.
type exactReader struct{ *numbers }

func (r exactReader) store(x *Extractor, source int, dst []byte, stride int) error {
	if bad := tensor.Float64.Cast(dst, stride, &x.part.Tensor); bad >= 0 {
		return r.cannotHold(source, x.part.Show(bad))
	}
	return nil
}

// readExactly gives an outline that is valid until the next feature is read.
func (x *Extractor) readExactly(n *numbers) (exact exactValues, err error) {
	data, err := x.stack(n.feature, exactReader{n}, tensor.Float64.Size(), func(whole outline) (_ []byte, err error) {
		exact.outline = whole
		exact.served, err = x.column(n.feature).Reserve(x.slot, whole.shape, whole.items)
		if err != nil {
			return nil, err
		}
		return x.buffers.Alloc(len(exact.served) / n.DType.Size() * tensor.Float64.Size())
	})
	exact.values = tensor.View[float64](data)
	return exact, err
}

func (e exactValues) serve(n *numbers) error {
	return n.cast(0, e.served, n.DType.Size(), &tensor.Tensor{DType: tensor.Float64, Data: tensor.BytesOf(e.values)})
}
