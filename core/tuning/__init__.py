"""`tune`: the search for a graph's best settings, and a held-out score of that search."""
