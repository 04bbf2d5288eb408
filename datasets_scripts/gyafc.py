#!/usr/bin/env python3
"""Build gyafc for `datasets.load_dataset`: `python datasets_scripts/gyafc.py --output FOLDER`."""

import sys

from restyle.cli import main

if __name__ == "__main__":
    main(["data", "gyafc", *sys.argv[1:]])
