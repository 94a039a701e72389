"""python -m ugm_solver"""

import signal
import sys

from ._cli.main import main

__all__ = ["main"]

if __name__ == "__main__":
    if hasattr(signal, "SIGPIPE"):  # end quietly when piped into head
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.exit(main())
