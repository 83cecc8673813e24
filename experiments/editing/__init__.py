"""The editing benchmark."""
