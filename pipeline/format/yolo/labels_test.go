package yolo

import "testing"

func FuzzLabels(f *testing.F) {
	f.Add("0 0.5 0.5 1 1\n1 0 0 1 0 1 1", "names: [a, b]")
	f.Add("0 0.5 0.5 1 1 0 0 2", "names: {0: a}\nkpt_shape: [1, 3]\nflip_idx: [0]\ntrain: [a, b]")
	f.Fuzz(func(t *testing.T, labels, yaml string) {
		s := settings{names: map[int64]string{}}
		if s.parseYAML(yaml) != nil {
			return
		}
		o, _ := parseLabels(labels, &s)
		count := len(o.classes)
		if len(o.boxes) != boxNumbers*count || len(o.keypoints) != count*s.points*s.pointWidth {
			t.Fatalf("the lists are out of step: %+v", o)
		}
	})
}
