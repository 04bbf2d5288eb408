#!/usr/bin/env python3
"""Build yelp for `datasets.load_dataset`: `python datasets_scripts/yelp.py --output FOLDER`."""

import sys

from restyle.cli import main

if __name__ == "__main__":
    main(["data", "yelp", *sys.argv[1:]])
