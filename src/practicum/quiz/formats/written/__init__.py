"""Questions written out as on a test paper: in plain text, Aiken, Markdown or Word."""
