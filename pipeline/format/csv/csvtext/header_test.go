package csvtext

import (
	"strings"
	"testing"

	"batchwell/pipeline/spec"
)

func TestHeader(t *testing.T) {
	check(t, []example{
		{name: "numbers", text: "1,2\n3,4\n", want: "1~2 / 3~4"},
		{name: "counting record", text: "0,1,2\n1,2,3\n", want: "0~1~2 / 1~2~3"},
		{name: "one record", text: "1,2\n", want: "1~2"},
		{name: "header alone", text: "x,label\n", want: "[x~label]"},
		{name: "missing first values", text: "NA,?,\n1,2,3\n", want: "NA~?~ / 1~2~3"},
		{name: "one bad first cell", text: "1,oops,3\n4,5,6\n", want: "1~oops~3 / 4~5~6"},
		{name: "manifest", text: "a.jpg,cat\nb.jpg,dog\n", want: "a.jpg~cat / b.jpg~dog"},
		{name: "manifest header", text: "pic,pet\na.jpg,cat\n", want: "[pic~pet] a.jpg~cat"},
		{name: "text that recurs", text: "tom,cat\nrex,dog\nkit,cat\n", want: "tom~cat / rex~dog / kit~cat"},
		{name: "usual names", text: "text,label\nfine,good\n", want: "[text~label] fine~good"},
		{name: "hashes", text: "0a1b2c3d,cat\nffe09a1b,dog\n", want: "0a1b2c3d~cat / ffe09a1b~dog"},
		{name: "dates", text: "2020-01-02,x\n2020-01-03,y\n", want: "2020-01-02~x / 2020-01-03~y"},
		{name: "no evidence", text: "tom,cat\nrex,dog\n", want: "[tom~cat] ? rex~dog"},
		{
			name: "no evidence, with columns", text: "tom,cat\nrex,dog\n",
			want: "tom~cat / rex~dog", csv: spec.CSV{Columns: []string{"a", "b"}},
		},
		{
			name: "header like columns", text: "A,B\nrex,dog\n",
			want: "[A~B] rex~dog", csv: spec.CSV{Columns: []string{"a", "b"}},
		},
		{name: "stated absent", text: "x,y\n1,2\n", want: "x~y / 1~2", csv: spec.CSV{Header: new(false)}},
		{name: "stated present", text: "1,2\n3,4\n1,2\n", want: "[1~2] 3~4 / 1~2", csv: spec.CSV{Header: new(true)}},
		{name: "pandas index", text: ",x,y\n0,1,2\n", want: "[~x~y] 0~1~2"},
		{name: "pandas numbers", text: "0,1,2\n0.5,1.0,2.5\n", want: "[0~1~2] ? 0.5~1.0~2.5"},
		{
			name: "pandas index and numbers", text: ",0,1\n0,0.5,1.5\n1,2.5,3.5\n",
			want: "[~0~1] ? 0~0.5~1.5 / 1~2.5~3.5",
		},
		{name: "pandas integers", text: "0,1,2\n5,3,9\n7,8,200\n", want: "[0~1~2] ? 5~3~9 / 7~8~200"},
		{name: "pandas text", text: "0,1\nfine,1\ngood,0\n", want: "[0~1] ? fine~1 / good~0"},
		{name: "pandas index and integers", text: ",0,1\n7,0,1\n3,1,1\n", want: "[~0~1] ? 7~0~1 / 3~1~1"},
		{name: "pandas series", text: ",0\n0,5\n1,3\n", want: "[~0] ? 0~5 / 1~3"},
		{name: "missing value before 0", text: ",0\n4,5\n1,3\n", want: "~0 / 4~5 / 1~3"},
		{name: "counting on", text: "0,1,2\n3,4,5\n6,7,8\n", want: "0~1~2 / 3~4~5 / 6~7~8"},
		{name: "counting by chance", text: "0,1,2\n0,2,2\n2,1,0\n", want: "0~1~2 / 0~2~2 / 2~1~0"},
		{name: "two that count", text: "0,1\n5,3\n7,8\n", want: "0~1 / 5~3 / 7~8"},
		{name: "numbered after a name", text: "id,0,1\nx,5,6\n", want: "[id~0~1] x~5~6"},
		{name: "years", text: "country,2019,2020\nPeru,5,6\n", want: "[country~2019~2020] Peru~5~6"},
		{
			name: "group names above the header", text: "Who,,How old\npet,kind,age\ntom,cat,3\n",
			want: "[pet~kind~age] tom~cat~3",
		},
		{
			name: "few group names", text: "Who,Size,,,\na,b,c,d,e\n1,2,3,4,5\n6,7,8,9,0\n",
			want: "[a~b~c~d~e] 1~2~3~4~5 / 6~7~8~9~0",
		},
		{name: "units are no header", text: "x,y\nm,kg\n1,2\n", want: "[x~y] ? m~kg / 1~2"},
	})
}

func TestRecordsAreNeverTitles(t *testing.T) {
	check(t, []example{
		{
			name: "short first record", text: "1,2\n3,4,5\n6,7,8\n",
			want: "bad wrong_cell_count at 1:3 / 3~4~5 / 6~7~8",
		},
		{name: "sparse first record", text: "tom,,\nrex,1,2\nkit,3,4\n", want: "tom~~ / rex~1~2 / kit~3~4"},
		{name: "unlabelled first image", text: "a.jpg,\nb.jpg,dog\n", want: "a.jpg~ / b.jpg~dog"},
		{name: "text in the second record", text: "1,2\n\nx,y\n3,4\n", want: "1~2 / x~y / 3~4"},
		{
			name: "header short of a name", text: "x,y\nr,1,2\ns,3,4\n",
			want: "[x~y] bad wrong_cell_count at 2:3 / bad wrong_cell_count at 3:3",
		},
		{name: "remark above numbers", text: "run of May\n1,2,3\n4,5,6\n", want: "1~2~3 / 4~5~6"},
		{name: "comments above one column", text: "# a b\n# c d\n1\n2\n", want: "1 / 2"},
		{name: "title above one column", text: "Pet ages\n\nage\n1\n2\n", want: "[age] 1 / 2"},
		{
			name: "title above text", text: "Pet report,\n,\nwho,what\ntom,cat\nrex,dog\n",
			want: "[who~what] ? tom~cat / rex~dog",
		},
	})
}

func TestRowsLikeTheHeader(t *testing.T) {
	stated := spec.CSV{Header: new(true)}
	check(t, []example{
		{name: "one column of words", text: "word\ncat\nword\ndog", want: "[word] cat / word / dog", csv: stated},
		{name: "words and numbers", text: "word\n1\ncat\nWord\n2", want: "[word] 1 / cat / Word / 2", csv: stated},
		{name: "all text", text: "text,label\nfine,good\ntext,label", want: "[text~label] fine~good / text~label"},
		{name: "all text, reordered", text: "a,b\nc,d\nb,a", want: "[a~b] c~d / b~a", csv: stated},
		{name: "the same, not stated", text: "text,label\nc,d\nlabel,text", want: "fatal header_changes at 3:0"},
		{
			name: "after a byte order mark", text: "text,label\na,b\n\ufefftext,label\nc,d",
			want: "[text~label] a~b / c~d",
		},
		{name: "one column of numbers", text: "x\n1\nx\n2", want: "[x] 1 / 2"},
		{name: "file names", text: "pic,pet\na.jpg,cat\npic,pet\nb.jpg,dog", want: "[pic~pet] a.jpg~cat / b.jpg~dog"},
	})
	got := summarize("word\n"+strings.Repeat("1\n", 200)+"cat\nword", optionsOf(stated))
	if !strings.HasSuffix(got, "cat / word") {
		t.Errorf("words past the sample: got the end %q", got[len(got)-20:])
	}
}

func TestTitlesAsWideAsTheTable(t *testing.T) {
	const table, want = "age,fare\n31,7\n45,8", "[age~fare] 31~7 / 45~8"
	check(t, []example{
		{name: "source", text: "Source:,UN\n" + table, want: want},
		{name: "date", text: "Date:,2020-01-01\n" + table, want: want},
		{name: "several", text: "Fares\nSource:,UN\nYear:,2020\n" + table, want: want},
		{name: "one column", text: "Report\nx\n1\n2", want: "[x] 1 / 2"},
		{
			name: "units under a caption", text: "Source:,UN\nage,fare\nyears,USD\n31,7",
			want: "[age~fare] ? years~USD / 31~7",
		},
		{
			name: "units under a title", text: "Fares\nwho,fare\nname,USD\ntom,7",
			want: "[who~fare] ? name~USD / tom~7",
		},
		{name: "units of one column", text: "Age\nyears\n1\n2", want: "[Age] ? years / 1 / 2"},
		{name: "names with colons", text: "Age:,Fare:\nyears,USD\n31,7", want: "[Age:~Fare:] ? years~USD / 31~7"},
		{name: "records with colons", text: "Tom:,1\nAnn:,oops\nBob:,3", want: "Tom:~1 / Ann:~oops / Bob:~3"},
		{name: "a column of text", text: "Report\nfine\ngood", want: "[Report] ? fine / good"},
	})
}
