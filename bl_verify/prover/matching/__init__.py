"""The instances of a `forall` that match the terms around it. They only guide a search."""
