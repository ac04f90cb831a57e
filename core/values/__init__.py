"""The values that travel on wires."""
