"""Files, arrays and generated samples in; a table out."""
