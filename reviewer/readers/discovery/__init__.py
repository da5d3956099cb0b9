"""From what was typed as a source to the files that hold runs, and which of them belong together."""
