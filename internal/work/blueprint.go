package work

// Blueprint is a stored version.
type Blueprint struct {
	Archive []byte
	// Origins tell what its inputs were called before. The gate needs them, and may share the worker's cache.
	Origins map[string]string
}
