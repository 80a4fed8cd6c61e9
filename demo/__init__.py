"""A tour of the collection on a throw-away cluster: `./dev demo`."""
