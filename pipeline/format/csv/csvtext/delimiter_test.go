package csvtext

import (
	"strings"
	"testing"

	"batchwell/pipeline/spec"
)

func TestDelimiter(t *testing.T) {
	check(t, []example{
		{name: "decimal commas and no header", text: "1,5;2,5\n3,5;4,5\n", want: "1,5~2,5 / 3,5~4,5"},
		{name: "lists in a cell", text: "id,tags\n1,a|b\n2,c|d\n3,e;f\n", want: "[id~tags] 1~a|b / 2~c|d / 3~e;f"},
		{name: "lists and no header", text: "a.jpg,x;y\nb.jpg,y;z\n", want: "a.jpg~x;y / b.jpg~y;z"},
		{name: "commas in text", text: "text\tn\nyes, sir\t1\nno, sir\t2\n", want: "[text~n] yes, sir~1 / no, sir~2"},
		{name: "numbers between spaces", text: "1.5 2 3\n4 5.5 6\n", want: "1.5~2~3 / 4~5.5~6"},
		{name: "one column of text", text: "text\nred fox\nblue jay\n", want: "[text] red fox / blue jay"},
		{name: "one column with an empty cell", text: "x\n1\n\"\"\n\n2\n", want: "[x] 1 /  / 2"},
		{
			name: "one column of decimal commas", text: "x\n1,5\n2,5\n",
			want: "[x] bad wrong_cell_count at 2:2 / bad wrong_cell_count at 3:2",
		},
		{name: "the same, stated", text: "x\n1,5\n2,5\n", want: "[x] 1,5 / 2,5", csv: spec.CSV{Decimal: ","}},
	})
}

func TestSpacesBesideText(t *testing.T) {
	check(t, []example{
		{name: "manifest", text: "a.png 0\nb/c.png  1\n", want: "a.png~0 / b/c.png~1"},
		{name: "one record", text: "a.png 0", want: "a.png~0"},
		{name: "header", text: "image label\na.png cat\n", want: "[image~label] a.png~cat"},
		{name: "two names", text: "a.jpg a.png\nb.jpg b.png\n", want: "a.jpg~a.png / b.jpg~b.png"},
		{name: "number first", text: "1 a.jpg\n2 b.jpg\n", want: "1~a.jpg / 2~b.jpg"},
		{name: "words", text: "pet age\ncat 3\ndog 11\n", want: clean},
		{name: "quoted", text: "\"a b.png\" 0\nc.png 1\n", want: "a b.png~0 / c.png~1"},
		{name: "a bare quote", text: "the 0.1\n\" 0.2\nof 0.3\n", want: "the~0.1 / \"~0.2 / of~0.3"},
		{name: "comment", text: "# x y\n1 2\n3 4\n", want: "1~2 / 3~4"},
		{name: "title", text: "Our training images\n\na.png 0\nb.png 1\n", want: "a.png~0 / b.png~1"},
		{
			name: "a space in a name", text: "a.png 0\nb c.png 1\nd.png 1",
			want: "a.png~0 / bad wrong_cell_count at 2:3 / d.png~1",
		},
		{name: "names with spaces", text: "my cat.png\nmy dog.png\n", want: "my cat.png / my dog.png"},
		{name: "phrases under one name", text: "text\nroom 1\nroom 2\n", want: "[text] room 1 / room 2"},
		{name: "thousands under one name", text: "pay\n52 000\n1 250\n", want: "[pay] 52 000 / 1 250"},
		{
			name: "one stated column", text: "room 1\nroom 2\n",
			want: "room 1 / room 2", csv: spec.CSV{Columns: []string{"a"}},
		},
	})
}

func TestEquallyRegularDelimiters(t *testing.T) {
	none := spec.CSV{Header: new(false)}
	for text, want := range map[string]string{
		"a.jpg,1;2;3\nb.jpg,4;5;6":     "a.jpg~1;2;3 / b.jpg~4;5;6",
		"a.jpg, 1;2\nb.jpg, 4;5":       "a.jpg~1;2 / b.jpg~4;5",
		"img1,1|2|3\nimg2,4|5|6":       "img1~1|2|3 / img2~4|5|6",
		"a.jpg;1,2,3\nb.jpg;4,5,6":     "a.jpg~1,2,3 / b.jpg~4,5,6",
		"1;cat,dog\n2;cow,hen":         "1~cat,dog / 2~cow,hen",
		"tom,cat;pet\nrex,dog;pet":     "tom~cat;pet / rex~dog;pet",
		"Doe, Jo;31\nRoe, Al;45":       "Doe, Jo~31 / Roe, Al~45",
		"1,\"2;a\"\n3,\"4;b\"":         "1~2;a / 3~4;b",
		"1,5;2,5":                      "1,5~2,5",
		"so, 1, 2\tcat\nno, 3, 4\tdog": "so, 1, 2~cat / no, 3, 4~dog",
		"1,\t2\n3,\t4":                 "1~2 / 3~4",
		"\n1,2,3;4,5,6\n7,8,9;1,2,3":   "fatal delimiter_unclear at 2:0",
		"a;b|c\nd;e|f":                 "fatal delimiter_unclear at 1:0",
	} {
		check(t, []example{{name: text, text: text, want: want, csv: none}})
	}
	lists := "who,tags\n" + strings.Repeat("tom,1;2;3;4;5;6\n", 50)
	if got := summarize(lists, optionsOf(spec.CSV{})); !strings.HasPrefix(got, "[who~tags] tom~1;2;3;4;5;6 /") {
		t.Errorf("lists under a header: got %.60q", got)
	}
}
