"""`python -m ugm.audit`"""

from .cli.audit import main
from .cli.common import run_command

__all__ = ["main"]

if __name__ == "__main__":
    run_command(main)
