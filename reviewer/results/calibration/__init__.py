"""How far a model judge, or a person, can be trusted: measured against people or reference labels."""
