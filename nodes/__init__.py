"""The built-in nodes: a package for each namespace, registered like any plugin's."""
