"""Starting the command line in a process of its own."""

import sys


def command_line(*arguments):
    return [sys.executable, "-m", "tectum", *map(str, arguments)]
