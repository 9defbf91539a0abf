package imaging

// Worker is the former name of Renderer.
type Worker = Renderer
