package spec

import (
	"encoding/json"
	"fmt"
	"reflect"
)

func (d decoder) transforms(path string, raw json.RawMessage, into *[]Transform) error {
	if raw[0] != '[' {
		return invalid(path, "must be a list, not %s", quoteJSON(raw)).
			WithHint(`write [{"resize": {"height": 224, "width": 224}}]`)
	}
	return elements(raw, func(list *json.Decoder) error {
		if int64(len(*into)) == d.limits.Transforms.Max {
			return d.limits.Transforms.Exceeded()
		}
		var item json.RawMessage
		if err := list.Decode(&item); err != nil {
			return err
		}
		*into = append(*into, Transform{})
		last := len(*into) - 1
		return d.object(fmt.Sprintf("%s[%d]", path, last), item, reflect.ValueOf(&(*into)[last]).Elem())
	})
}
