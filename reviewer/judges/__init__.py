"""A model scores the same blinded items as people do."""
