"""The steps from sources to items, which `new`, `add` and `reblind` share."""
