"""The values of kept wires, on disk."""
