import sys

from dtviz.cli import main

sys.exit(main())
