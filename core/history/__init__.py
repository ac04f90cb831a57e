"""A recorder's folder as one history: the catalogue, its cameras, and judging them day by day."""
