package pipeline

import (
	"slices"

	"batchwell/pipeline/order"
	"batchwell/pipeline/spec"
)

// FeatureOrder lists the features as the files list their sources. It is nil if the files have no one list.
func (d *Dataset) FeatureOrder() []string {
	plan := d.plan
	if len(plan.Parts) > 0 {
		plan = plan.Parts[0]
	}
	fields := plan.Source.Schema().Fields
	if fields == nil {
		return nil
	}
	columns := map[spec.Key]int{}
	for i, field := range fields {
		columns[field.Key] = i
		columns[spec.Key{ByNumber: true, Column: i}] = i
	}
	columnOf := func(name string) int {
		for _, key := range plan.Spec.Features[name].From {
			if column, ok := columns[key]; ok {
				return column
			}
		}
		return len(fields)
	}
	names := plan.Spec.Names()
	slices.SortStableFunc(names, func(a, b string) int { return columnOf(a) - columnOf(b) })
	return names
}

// CursorBefore gives the cursor from which a stream goes on with the parameters' first batch.
// It is empty if they skip none.
func (d *Dataset) CursorBefore(params order.Params) (string, error) {
	if params.Start <= 0 {
		return params.Cursor, nil
	}
	params.Start--
	schedule, err := order.NewSchedule(d.plan.Order, params)
	if err != nil {
		return "", err
	}
	step, ok := schedule.Next()
	if !ok {
		return "", nil
	}
	return schedule.Cursor(step), nil
}
