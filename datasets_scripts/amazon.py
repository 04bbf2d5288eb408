#!/usr/bin/env python3
"""Build amazon for `datasets.load_dataset`: `python datasets_scripts/amazon.py --output FOLDER`."""

import sys

from restyle.cli import main

if __name__ == "__main__":
    main(["data", "amazon", *sys.argv[1:]])
