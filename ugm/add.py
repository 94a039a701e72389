"""`python -m ugm.add`"""

from .cli.add import main
from .cli.common import run_command

__all__ = ["main"]

if __name__ == "__main__":
    run_command(main)
