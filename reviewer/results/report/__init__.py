"""One file to send round: sections of plain blocks, drawn as HTML or as Markdown."""
