"""How far reviewers agree on each criterion. Criteria are never pooled."""
