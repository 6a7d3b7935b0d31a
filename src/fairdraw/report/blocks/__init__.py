"""A report as a list of blocks, which the terminal, Markdown, LaTeX and the page all render."""
