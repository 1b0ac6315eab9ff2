#!/usr/bin/env python
"""The same program as the `pairveil` command."""

import sys

from pairveil.cli import main

if __name__ == "__main__":
    sys.exit(main())
