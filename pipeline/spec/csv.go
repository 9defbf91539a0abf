package spec

import "strings"

// The values of CSV.Quote. Without one, the file's content decides.
const (
	QuoteNone = "none"
	QuoteMark = `"`
)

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
	c.require(options.Delimiter == "" || isDelimiter(options.Delimiter), "csv.delimiter",
		"must be one character of ASCII other than a quote or a line end",
		`use a character such as ",", ";", "|" or " ", and write a tab as "\t"`)
	c.require(options.Quote == "" || options.Quote == QuoteNone || options.Quote == QuoteMark, "csv.quote",
		`must be "none" or "\""`, `use "none" if quote marks are ordinary characters, and "\"" if they enclose cells`)
	if options.Decimal != "" {
		c.choose("csv.decimal", &options.Decimal, ".", ",")
	}
	c.require(options.SkipRows == nil || *options.SkipRows >= 0, "csv.skip_rows",
		"cannot be negative", "give the number of lines above the table")
}

func isDelimiter(text string) bool {
	return len(text) == 1 && text[0] <= '~' && !strings.ContainsAny(text, "\"\n\r\x00")
}
