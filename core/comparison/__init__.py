"""Compares variants of a graph on the same inputs."""
