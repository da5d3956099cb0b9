"""Files to runs, tables and rubrics."""
