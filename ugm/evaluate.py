"""`python -m ugm.evaluate`"""

from .cli.common import run_command
from .cli.evaluate import main

__all__ = ["main"]

if __name__ == "__main__":
    run_command(main)
