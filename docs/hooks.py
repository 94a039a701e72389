"""For MkDocs: adds the README and the changelog as pages, and fills in each command's help."""

import re
from contextlib import redirect_stdout, suppress
from importlib import import_module
from io import StringIO
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

_ROOT = Path(__file__).parents[1]
_BESIDE_THE_DOCS = {"README.md": "index.md", "CHANGELOG.md": "changelog.md"}


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for name, page in _BESIDE_THE_DOCS.items():
        text = (_ROOT / name).read_text("utf-8").replace("](docs/", "](")
        text = text.replace("](CHANGELOG.md", "](changelog.md")
        files.append(File.generated(config, page, content=text))
    return files


def on_page_markdown(markdown: str, **_: Any) -> str:
    return re.sub(r"(?m)^\$ python -m (.*) --help\n", _with_help, markdown)


def _with_help(line: re.Match[str]) -> str:
    module, *command = line[1].split()
    main = import_module(module if "." in module else f"{module}.__main__").main
    with redirect_stdout(StringIO()) as text, suppress(SystemExit):
        main([*command, "--help"])
    return line[0] + text.getvalue()
