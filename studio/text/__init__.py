"""Work on plain text that knows nothing of agents or git: encodings, words, similarity and secrets."""
