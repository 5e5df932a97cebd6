import sys

from msid_gui.cli import main

sys.exit(main())
