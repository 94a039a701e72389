"""`python -m ugm.match`"""

from .cli.common import run_command
from .cli.match import main

__all__ = ["main"]

if __name__ == "__main__":
    run_command(main)
