"""A file that is being read, and what becomes of its faults."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from ...io.folders import Folder
from ..samples import reading

_LINES_PER_POINT = 100  # leaves room for empty rows, and for outlines beside the points


@dataclass
class Source:
    path: Path
    folder: Folder  # where its pictures are
    kind: str = "a file of landmarks"
    max_bytes: int = 256 << 20
    faults: list[str] | None = None  # collects bad objects; if None, the first one is an error
    most_points: int | None = None  # given if it must be one object, with every point placed

    @cached_property
    def content(self) -> bytes:
        size, limit = self.path.stat().st_size, self.max_bytes  # a pipe has size 0
        if size <= limit:
            with self.path.open("rb") as file:
                if len(content := file.read((size or limit) + 1)) <= limit:
                    return content
        amount = f"{limit >> 30} GB" if limit >> 30 else f"{limit >> 20} MB"
        raise ValueError(f"the limit for {self.kind} is {amount}")

    @cached_property
    def text(self) -> str:
        text = self.content.decode("utf-8-sig", "replace")
        if "\0" in text:
            raise ValueError("this is not UTF-8 text; save it as UTF-8, or as CSV UTF-8")
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def lines(self) -> Iterator[tuple[int, str]]:
        """Those that are not blank, with their numbers."""
        if self.most_points and self.text.count("\n") > _LINES_PER_POINT * self.most_points:
            raise ValueError(f"it has too many lines; the limit is {self.most_points} points")
        lines = enumerate(self.text.split("\n"), 1)
        return ((k, line) for k, line in lines if line and not line.isspace())

    @contextmanager
    def entry(self, place: str) -> Iterator[None]:
        """Around the reading of one object."""
        try:
            with reading(place):
                yield
        except ValueError as error:
            if self.faults is None:
                raise
            self.faults.append(f"{self.path}, {error}")


def parsed_json(content: bytes) -> Any:
    try:
        return json.loads(content)
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
    except ValueError as error:
        raise ValueError(f"not valid JSON: {error}") from None


def parsed_yaml(path: Path, as_text: bool = False) -> dict[Any, Any]:
    """The settings in a small file. `as_text`, names such as 007 and "no" stay as they are."""
    text = Source(path, Folder(path.parent), "a YAML file", 1 << 20).text
    try:
        data = yaml.load(text, yaml.BaseLoader if as_text else yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(f"not valid YAML: {error}") from None
    return data if isinstance(data, dict) else {}
