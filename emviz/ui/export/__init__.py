"""Figures, animations and tables as files, from the window or without a display."""
