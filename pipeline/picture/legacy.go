package picture

// Job is the former name of Request.
type Job = Request

// adopt serves a Loader that was not made by NewLoader.
func (l *Loader) adopt() {
	if l.decoders == nil {
		l.decoders = NewDecoders(Config{Tree: l.Tree, Limits: *l.Limits, Metrics: l.Metrics, Workers: 1, Memory: 200 << 20})
		l.share = l.Lane.Share
		l.large.Account = l.Buffers.Account
	}
}
