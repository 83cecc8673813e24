"""Papers and decks. Knows nothing of agents or runs."""
