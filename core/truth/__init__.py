"""Reads truth files, and matches them to inputs."""
