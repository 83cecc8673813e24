"""Our own runtime: a small agent loop that loads a skill one layer at a time."""
