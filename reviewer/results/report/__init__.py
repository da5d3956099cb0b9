"""One file to send round: chapters of plain blocks, drawn as HTML or as Markdown."""
