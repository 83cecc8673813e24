"""What the artifact gates rest on. Each module takes a deck, a paper or an image, and knows nothing of runs."""

__all__: list[str] = []
