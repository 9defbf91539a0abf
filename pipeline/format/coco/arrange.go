package coco

// arrange puts each image's annotations together, and adds an entry for those of each missing image.
func (s *scanner) arrange() {
	x := &s.found
	starts := make([]int32, len(s.groups)+1)
	for _, a := range x.Annotations {
		starts[a.group+1]++
	}
	for group := range len(s.groups) {
		starts[group+1] += starts[group]
	}
	listed := make([]bool, len(s.groups))
	for i, group := range s.imageGroups {
		x.Entries[i].From = starts[group]
		x.Entries[i].To = starts[group+1]
		if listed[group] {
			x.RepeatedIDs++
		}
		listed[group] = true
	}
	x.Images = len(x.Entries)
	for group, hasImage := range listed {
		if !hasImage && starts[group] < starts[group+1] {
			x.Entries = append(x.Entries, entry{From: starts[group], To: starts[group+1]})
		}
	}
	ordered := make([]annotation, len(x.Annotations))
	for _, a := range x.Annotations {
		ordered[starts[a.group]] = a
		starts[a.group]++
	}
	x.Annotations = ordered
}
