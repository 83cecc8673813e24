"""Stand-ins for the executor's and the optimiser's models: real algorithms, which need no key."""
