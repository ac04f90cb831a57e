"""Reads the results that another program, or an earlier run, saved in a folder."""
