package where

import (
	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/cost"

	"batchwell/pipeline/fault"
)

// Costs are estimated for lists and texts of these lengths.
const (
	usualSize = 100
	largeSize = 1 << 20
)

// boundCost refuses an expression that is too costly for usual records. If its cost grows faster than
// the records do, each run is also metered. Others are not, since metering is several times slower.
func (f *Filter) boundCost(env *cel.Env, checked *cel.Ast) ([]cel.ProgramOption, error) {
	var costs [3]uint64
	for i, size := range []sizes{usualSize, largeSize, 2 * largeSize} {
		estimate, err := env.EstimateCost(checked, size)
		if err != nil {
			return nil, err
		}
		costs[i] = estimate.Max
	}
	budget := uint64(f.budget.Max)
	if costs[0] > budget {
		return nil, f.tooCostly()
	}
	const saturated = 1 << 62
	if costs[2] < saturated && costs[2] <= 3*costs[1] {
		return nil, nil
	}
	return []cel.ProgramOption{cel.CostLimit(budget)}, nil
}

func (f *Filter) tooCostly() *fault.Error {
	why := "it can take over " + f.budget.Format(f.budget.Max) + " steps for one record"
	return f.expression.invalid(f.expression.firstLoop, "costs too much", why).
		WithHint("nest fewer of all, exists, filter and map, or start the server with a higher --%s", f.budget.Flag)
}

// sizes gives every list and text whose length CEL cannot tell this length.
type sizes uint64

func (s sizes) EstimateSize(node cost.AstNode) *cost.SizeEstimate {
	if len(node.Path()) == 0 && node.Type().Kind() == cel.ListKind {
		return nil
	}
	return &cost.SizeEstimate{Max: uint64(s)}
}

func (sizes) EstimateCallCost(string, string, *cost.AstNode, []cost.AstNode) *cost.CallEstimate {
	return nil
}
