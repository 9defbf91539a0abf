package pipeline

import (
	"encoding/json"
	"fmt"

	"batchwell/pipeline/column"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

// learn finds the vocabularies and statistics that features take from files.
// Those of all the spec's own records join its pass.
func (c *compiler) learn() error {
	s := c.plan.Spec
	c.collected = map[string]spec.Vocabulary{}
	c.plan.Statistics = map[string]stream.Statistics{}
	byPopulation := map[string][]string{}
	var keys []string
	for _, name := range s.Names() {
		if population := s.Features[name].Population(); population != nil {
			key, _ := json.Marshal(population) // It came from JSON.
			if byPopulation[string(key)] == nil {
				keys = append(keys, string(key))
			}
			byPopulation[string(key)] = append(byPopulation[string(key)], name)
		}
	}
	for _, key := range keys {
		names := byPopulation[key]
		p := s.Features[names[0]].Population()
		if p.Split == nil && p.Where == "" && c.files.of(p.Files) == c.files.of(s.Files) {
			if err := c.askOf(c, names); err != nil {
				return err
			}
		} else if err := c.learnFrom(p, names); err != nil {
			return err
		}
	}
	return nil
}

// learnFrom chooses a population by the stages that choose a dataset's records, so both agree on sides.
func (c *compiler) learnFrom(p *spec.Population, names []string) error {
	other := &compiler{
		engine: c.engine, ctx: c.ctx, files: c.files, scanner: c.scanner, lister: c.lister,
		account: c.engine.kept.NewAccount(), plan: &stream.Plan{Spec: c.plan.Spec.Over(p)},
	}
	defer other.close()
	ask := func() error { return c.askOf(other, names) }
	stages := []func() error{
		other.parseFilter, other.index, other.split, other.filter, other.fillColumns, ask, other.fillColumns,
	}
	for _, stage := range stages {
		if err := stage(); err != nil {
			return fault.From(err).At(fault.Place{Feature: names[0]})
		}
	}
	return nil
}

// askOf adds to the next pass of from what these features need to know of its chosen records.
func (c *compiler) askOf(from *compiler, names []string) error {
	for _, name := range names {
		ask := c.collectVocabulary
		if c.plan.Spec.Features[name].Standardize != nil {
			ask = c.measureStatistics
		}
		if err := ask(from, name); err != nil {
			return fault.From(err).At(fault.Place{Feature: name})
		}
	}
	return nil
}

// askOfChosen asks for a summary of the records that have been chosen so far.
func (c *compiler) askOfChosen(summary *column.Column) {
	c.columns = append(c.columns, summary)
	chosen := c.plan.Order.Subset
	if chosen == nil {
		return
	}
	// Which of a file's records are chosen depends on the other files too.
	summary.Key += fmt.Sprintf(" of %x in %x", chosen.Digest(), record.VersionOf(c.plan.Source))
	bind := summary.Bind
	summary.Bind = func(source record.Source, scope stream.Scope) (column.Derive, error) {
		derive, err := bind(source, scope)
		return func(loaded int, number int64, draft *column.Draft) error {
			if !chosen.Has(number) {
				return nil
			}
			return derive(loaded, number, draft)
		}, err
	}
}
