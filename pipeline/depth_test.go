package pipeline

import "testing"

func TestSixteenBitImagesKeepTheirDepthWithAndWithoutTheCache(t *testing.T) {
	plain := newWorld(t)
	plain.write("scans/a/1.pgm", []byte("P2\n4 1\n65535\n0 2 65533 65535"))
	// The std is 1/65535, which gives the levels back.
	const scans = `{"files": "scans", "features": {"image": {"dtype": "float64", "image": {
		"channels": 1, "filter": "area", "std": 0.000015259021896696422,
		"transforms": [{"resize": {"height": 1, "width": 2}}, {"random_flip": {"p": 1}}]}}}}`
	cached := plain.with(func(c *Config) { c.CacheSize = 8 << 20 })
	for _, w := range []*world{plain, cached, cached} {
		w.expect(scans, "image=[[[[65534] [1]]]]")
	}
	if cached.engine.Stats().CacheHits != 1 {
		t.Errorf("%+v", cached.engine.Stats())
	}
}

func TestAPGMMaskKeepsItsNumbers(t *testing.T) {
	w := newWorld(t)
	w.write("photos/1.ppm", []byte("P3\n2 1\n255\n1 2 3 4 5 6"))
	w.write("masks/1.pgm", []byte("P5\n2 1\n1000\n\x00\x07\x03\xe8"))
	w.write("pairs.csv", []byte("image,mask\n1.ppm,1.pgm\n"))
	w.expect(`{"files": "pairs.csv", "csv": {"header": true}, "features": {
		"image": {"image": {"dir": "photos", "transforms": [{"center_crop": {"height": 1, "width": 2}}]}},
		"mask": {"dtype": "int32", "mask": {"image": "image", "dir": "masks"}}}}`,
		"image=[[[[1 2 3] [4 5 6]]]] mask=[[[7 1000]]]")
}
