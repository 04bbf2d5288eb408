#!/usr/bin/env python3
"""Build complexity for `datasets.load_dataset`: `python datasets_scripts/complexity.py --output FOLDER`."""

import sys

from restyle.cli import main

if __name__ == "__main__":
    main(["data", "complexity", *sys.argv[1:]])
