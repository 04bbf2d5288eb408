#!/usr/bin/env python3
"""Build multi_style for `datasets.load_dataset`: `python datasets_scripts/multi_style.py --output FOLDER`."""

import sys

from restyle.cli import main

if __name__ == "__main__":
    main(["data", "multi_style", *sys.argv[1:]])
