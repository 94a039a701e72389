"""`python -m ugm.train`"""

from .cli.common import run_command
from .cli.train import main

__all__ = ["main"]

if __name__ == "__main__":
    run_command(main)
