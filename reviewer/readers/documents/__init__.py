"""Files that people type, such as rubrics and protocols."""
