package format

import (
	"context"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/storage"
)

// choose sets the request's Format and Files.
func (r *Request) choose(ctx context.Context) error {
	r.Format = r.named(r.Options.Format)
	if err := r.locate(ctx); err != nil || picksFiles(r.Format) {
		return err
	}
	layout, claimed := r.bestLayout()
	named := r.Selection.Named()
	if claimed > 0 && (len(named) > 0 || 2*claimed > r.Selection.Len()) {
		r.Format = layout
		return nil
	}
	if !r.Selection.NamesFolder() {
		if err := r.setFiles(named); err != nil {
			return err
		}
		return r.tellFormat(ctx)
	}
	found, err := r.findShards(ctx)
	switch {
	case err != nil:
		return err
	case claimed > len(found.files), claimed > 0 && !found.sure():
		r.Format = layout
		return nil
	case found.unreadable != nil && !found.sure():
		return found.unreadable
	case len(found.files) == 0:
		return r.noRecords(found)
	}
	return r.takeShards(found)
}

func picksFiles(f Format) bool {
	switch f.(type) {
	case Layout, Locator:
		return true
	}
	return false
}

// locate takes the first Locator that finds its dataset, unless the spec states a format.
func (r *Request) locate(ctx context.Context) error {
	for _, f := range r.formats {
		locator, ok := f.(Locator)
		if !ok || r.Format != nil {
			continue
		}
		found, err := locator.Locate(ctx, r)
		if err != nil {
			return err
		}
		if found {
			r.Format = f
		}
	}
	return nil
}

func (r *Request) setFiles(rows []storage.Row) (err error) {
	r.repeated = r.Selection.FindRepeat(rows)
	r.Files, err = r.Selection.Describe(rows)
	return err
}

// bestLayout is the one that claims the most files, unless the spec states a format.
func (r *Request) bestLayout() (best Layout, most int) {
	for _, f := range r.formats {
		layout, ok := f.(Layout)
		if !ok || r.Format != nil {
			continue
		}
		if claimed := layout.Claim(r.Selection); claimed > most {
			best, most = layout, claimed
		}
	}
	return best, most
}

// tellFormat goes by the first file that is not empty, unless the spec states a format.
func (r *Request) tellFormat(ctx context.Context) error {
	if r.Format != nil {
		return nil
	}
	// Empty files have no records in any format.
	r.Format = r.fallback()
	for _, info := range r.Files {
		head, _, err := r.Peek(ctx, r.Tree.Blob(info))
		if err != nil {
			return InFile(err, info)
		}
		if len(head) == 0 {
			continue
		}
		r.teller = info.Path
		found := r.identify(head)
		switch {
		case r.Options.favour(r.Format) && !found.sure() && (found.format == nil || IsText(head)):
		case found.format != nil:
			r.Format = found.format
		default:
			return r.suggestShards(ctx, InFile(r.unreadable(found), info))
		}
		return nil
	}
	return nil
}

// CheckContent refuses a file that is not of the request's format. head is from Peek.
func (r *Request) CheckContent(path string, head []byte) error {
	found := r.identify(head)
	stated := r.Options.Format != ""
	_, takesAnyText := r.Format.(Fallback)
	favoured := r.Options.favour(r.Format)
	mayBeOwn := takesAnyText && favoured || !takesAnyText && !IsText(head)
	switch {
	case found.format == r.Format, stated && found.Certainty <= Possible:
		return nil
	case !found.sure() && favoured && r.Format.Recognize(head).Certainty > No:
		return nil
	case found.format == nil && !found.sure() && mayBeOwn:
		// The format's own reader says best what is wrong with it.
		return nil
	case found.format == nil:
		return r.unreadable(found)
	case stated:
		return fault.New(fault.BadData, "wrong_format",
			`"format" is %q, but the file is %s`, r.Format.Name(), found.What).
			WithHint(`remove "format", or leave this file out of "files"`)
	}
	return MixedFormats(path, found.What, r.teller, "of the format "+r.Format.Name())
}
