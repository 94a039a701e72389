"""Which pictures a head has been trained on. It knows them by their content, not by their names."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from .data.samples import Dataset, Sample, reading
from .io.files import replacing
from .io.images import read_image
from .progress import progress


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def _annotations(samples: Iterable[Sample]) -> dict[Path, str]:
    """A digest of each picture's objects, in any order."""
    objects = defaultdict(list)
    for sample in samples:
        rows = zip(sample.ids.tolist(), sample.points.round(1).tolist(), strict=True)
        objects[sample.image].append(sorted(rows))
    return {image: _digest(repr(sorted(own)).encode()) for image, own in objects.items()}


@dataclass(frozen=True)
class Record:
    """A picture is the digest of its pixels, so that it may be saved again without loss."""

    trained: dict[str, str] = field(default_factory=dict)  # with the digest of its annotations
    tested: list[str] = field(default_factory=list)  # kept out of training
    files: dict[str, str] = field(default_factory=dict)  # by their bytes, since decoders differ

    @classmethod
    def read(cls, path: Path) -> "Record | None":
        if not path.exists():
            return None
        with reading(path):
            notes = json.loads(path.read_bytes())
            return cls(dict(notes["trained"]), list(notes["tested"]), dict(notes["files"]))

    def write(self, path: Path) -> None:
        with replacing(path) as partial:
            partial.write_text(json.dumps(asdict(self), indent=1) + "\n")

    def picture(self, path: Path) -> str:
        """A file is decoded only the first time."""
        if (file := _digest(path.read_bytes())) not in self.files:
            image = read_image(path)
            self.files[file] = _digest(repr(image.size).encode() + image.tobytes())
        return self.files[file]

    def _pictures(self, samples: Iterable[Sample]) -> dict[Path, str]:
        paths = dict.fromkeys(sample.image for sample in samples)
        return {path: self.picture(path) for path in progress(paths, "recognising pictures")}

    def extended(self, train: Sequence[Sample], test: Sequence[Sample] = ()) -> "Record":
        """A picture that has trained once stays so."""
        pictures = self._pictures(train)
        trained = self.trained | {pictures[i]: own for i, own in _annotations(train).items()}
        tested = {*self.tested, *self._pictures(test).values()} - trained.keys()
        return Record(trained, sorted(tested), self.files)

    def untrained(self, samples: Sequence[Sample]) -> list[Sample]:
        """Those on pictures that have not trained."""
        pictures = self._pictures(samples)
        return [sample for sample in samples if pictures[sample.image] not in self.trained]

    def changed(self, samples: Sequence[Sample]) -> list[Sample]:
        """Those on pictures that have not trained, or did with other annotations."""
        pictures, notes = self._pictures(samples), _annotations(samples)
        return [s for s in samples if self.trained.get(pictures[s.image]) != notes[s.image]]

    def dealt(self, dataset: Dataset) -> Dataset:
        """Known pictures keep their part, wherever the set's own split would put them now."""
        samples, tests = dataset.train + dataset.test, {sample.image for sample in dataset.test}
        pictures, tested = self._pictures(samples), set(self.tested)
        tests = {
            image
            for image, own in pictures.items()
            if own in tested or (image in tests and own not in self.trained)
        }
        parts = Dataset.split(samples, tests)
        return replace(dataset, train=parts.train, test=parts.test)
