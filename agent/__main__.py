"""`python -m gieok.agent` is the `gieok` command, for launchers such as `accelerate launch -m`."""

import sys

from gieok.agent.commands import main

sys.exit(main())
