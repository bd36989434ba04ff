"""Data, examples and fonts that ship with emviz."""
