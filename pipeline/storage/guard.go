package storage

import "context"

// Guarded gives a Blob that also notices a file which is rewritten with its size and
// modification time kept. That moves only its change time, as a chmod to the same mode
// does too, so sameContent is asked to tell them apart. No lock or descriptor is held
// for it but the Blob's own turn to ask.
func Guarded(blob Blob, sameContent func(ctx context.Context, now Info) (bool, error)) Blob {
	plain, local := blob.(*localFile)
	if !local {
		return blob
	}
	g := &guard{sameContent: sameContent, turn: make(slots, 1), attributes: plain.info.attributes}
	g.admitted.set(versionIn(plain.info))
	return &localFile{info: plain.info, disk: plain.disk, guard: g}
}

// A guard explains each move of a file's change time.
type guard struct {
	sameContent func(ctx context.Context, now Info) (bool, error)
	// admitted is the latest version known to have the content.
	admitted atomicVersion

	turn slots
	// attributes are those of admitted, and belong to the holder of turn.
	attributes uint32
}

func (g *guard) admit(ctx context.Context, f *localFile, seen version) error {
	if g.admitted.is(seen) {
		return nil
	}
	if err := g.turn.take(ctx); err != nil {
		return err
	}
	defer g.turn.give()
	now, err := f.statByName()
	if err != nil || g.admitted.is(versionIn(now)) {
		return err
	}
	if now.attributes == g.attributes {
		same, err := g.sameContent(ctx, now)
		if err != nil {
			return err
		}
		if !same {
			return changed("modified")
		}
	}
	g.attributes = now.attributes
	g.admitted.set(versionIn(now))
	return nil
}
