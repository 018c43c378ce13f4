"""The native server behind a `Server`: its folders, its start and its stop."""
