"""Half-steps, algorithms, stopping and the history of a run."""
