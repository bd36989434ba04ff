"""What the user has made: set-ups, runs and their undo history."""
