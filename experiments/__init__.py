"""Experiments built from the harness, the validators and the documents."""
