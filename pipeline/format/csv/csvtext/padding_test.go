package csvtext

import "testing"

func TestTextKeepsItsOwnSpaces(t *testing.T) {
	for text, want := range map[string]string{
		"id,code\n1,    return x\n2,pass\n":         "1~    return x / 2~pass",
		"code,id\n    return x,1\n  y ,2\n":         "    return x~1 /   y ~2",
		"id,code\n1,    return x\n2,    y = 1\n":    "1~    return x / 2~    y = 1",
		"id,code,n\n1,    return x,0\n2,  y,1\n":    "1~    return x~0 / 2~  y~1",
		"1\t    return x\n2\tpass\n":                "1~    return x / 2~pass",
		"id,code\r\n1,\treturn x\r\n2,pass\r\n":     "1~\treturn x / 2~pass",
		"code\n    return x\npass\n":                "    return x / pass",
		"id,a,b\n1,  x,\"y \"\"z\"\"\"\n2,p, \"q\"": "1~  x~y \"z\" / 2~p~q",
	} {
		if got := joinRows(mustRead(t, text).verbatim); got != want {
			t.Errorf("%q:\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestPaddingThroughoutIsNoText(t *testing.T) {
	for _, text := range []string{
		"n, pet\n3, cat\n11,  dog\n",
		"n,pet\n3, cat\n11, dog\n",
		"3, cat\n11, dog\n",
		"n, pet\n3,\"cat\"\n11, dog\n",
		" n , pet \n 3 , cat \n 11 , dog \n",
		"n ,pet\n3 ,cat\n11 ,dog\n",
		"n,pet \n3,cat \n11,dog \n",
		"n ,pet\n3 ,cat\n11,dog\n",
		" n,animal\n 3,   cat\n11,   dog\n",
		"n,\tpet\n3,\tcat\n11,\tdog\n",
		" 3  cat\n11  dog\n",
	} {
		if got := joinRows(mustRead(t, text).verbatim); got != "3~cat / 11~dog" {
			t.Errorf("%q: got %q", text, got)
		}
	}
}
