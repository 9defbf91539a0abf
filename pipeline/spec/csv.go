package spec

import "unicode/utf8"

// CSV settles what a table's content leaves ambiguous.
type CSV struct {
	Header *bool `json:"header,omitempty"`
	// Columns names the columns, in place of the header if there is one.
	Columns   []string `json:"columns,omitempty"`
	Delimiter string   `json:"delimiter,omitempty"`
	Quote     string   `json:"quote,omitempty"`
	Decimal   string   `json:"decimal,omitempty"`
	// Missing is nil for the usual markers, which apply to numbers only.
	Missing  OneOrMore[string] `json:"missing,omitzero"`
	SkipRows *int              `json:"skip_rows,omitempty"`
	Encoding string            `json:"encoding,omitempty"`
	GroupBy  *Key              `json:"group_by,omitempty"`
}

func (c *checker) csv(options *CSV) {
	if options == nil {
		return
	}
	if d := options.Delimiter; d != "" {
		c.require(utf8.RuneCountInString(d) == 1 && d != `"` && d != "\n" && d != "\r", "csv.delimiter",
			"must be one character other than a quote or a line end", `write a tab as "\t"`)
	}
	if options.Decimal != "" {
		c.choose("csv.decimal", &options.Decimal, ".", ",")
	}
	c.require(options.SkipRows == nil || *options.SkipRows >= 0, "csv.skip_rows", "cannot be negative", "give the number of lines above the table")
}
