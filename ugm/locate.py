"""`python -m ugm.locate`"""

from .cli.common import run_command
from .cli.locate import main

__all__ = ["main"]

if __name__ == "__main__":
    run_command(main)
