#!/usr/bin/env python3
"""Build shakespeare for `datasets.load_dataset`: `python datasets_scripts/shakespeare.py --output FOLDER`."""

import sys

from restyle.cli import main

if __name__ == "__main__":
    main(["data", "shakespeare", *sys.argv[1:]])
