import sys

from pairveil.cli import main

sys.exit(main())
