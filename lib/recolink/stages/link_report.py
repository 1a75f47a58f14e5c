"""What `link` tells the user, while it runs and at its end."""

import logging
import time
from collections import defaultdict
from datetime import timedelta

from recolink.errors import RecolinkError
from recolink.records import Reject
from recolink.stages.job import Counts
from recolink.stages.link_plan import Piece, total_weight
from recolink.stages.link_task import Outcome

log = logging.getLogger(__name__)


class PartlyLinkedError(RecolinkError):
    """Some input needs the user's attention. The rest is committed, and `counts` tells of it."""

    def __init__(self, message: str, counts: Counts) -> None:
        super().__init__(message)
        self.counts = counts


class Report:
    def __init__(self, pieces: list[Piece], files_before: int, first: bool = False) -> None:
        """In the `first` run on an output, rejects alone are a failure. Later they are one more damaged file."""
        self._first = first
        self.total = Outcome()
        self._files_before = files_before
        self._weight = total_weight(pieces)
        self._left: dict[str, float] = defaultdict(float)
        for piece in pieces:
            self._left[piece.done.file] += 1 / piece.share.of
        self._releases: dict[str, None] = {}
        self._started = time.monotonic()

    @property
    def files(self) -> int:
        """How many this command has finished."""
        return sum(share < 1e-9 for share in self._left.values())

    def add(self, batch: Outcome, release: str) -> None:
        self.total.add(batch)
        if not batch.done:
            return
        self._releases[release] = None
        for done in batch.done:
            self._left[done.file] -= 1 / done.of
        seconds = time.monotonic() - self._started
        left = timedelta(seconds=round(seconds * max(0, self._weight / self.total.weight - 1)))
        read = self.total.read
        log.info(
            "link: %s of %s files, %s pages, %.0f a second, %s left",
            *(f"{number:,}" for number in (self.files, len(self._left), read)),
            read / seconds,
            left,
        )

    def close(self, whole_weight: float | None = None) -> Counts:
        """The counts, with a projection if only a sample of `whole_weight` was to be linked."""
        total = self.total
        counts: Counts = {"files": self.files, "done_before": self._files_before, "read": total.read}
        counts |= {
            "linked": total.counts["linked"],
            "skipped": total.skipped.total(),
            "rejected": total.rejected.total(),
        }
        counts |= {"mentions": total.counts["mentions"], "links": total.counts["links"]}
        if reasons := total.skipped + total.rejected:
            counts["reasons"] = dict(reasons.most_common())
        if self._releases:
            counts["release"] = " ".join(self._releases)
        if whole_weight and total.weight:
            scale = whole_weight / total.weight
            counts["projected"] = {
                "pages": round(total.read * scale),
                "links": round(total.counts["links"] * scale),
                "core-hours": _two_digits(total.seconds * scale / 3600),
                "gigabytes": _two_digits(sum(part.size for part in total.parts) * scale / 1e9),
            }
        problem = self._problem()
        for line in map(self._rejected, total.examples.values()):
            if line != problem:
                log.warning("%s", line)
        if repeated := total.ids.warning():
            log.warning("%s", repeated)
        if problem:
            raise PartlyLinkedError(problem, counts)
        return counts

    def _problem(self) -> str | None:
        total = self.total
        if total.failures:
            others = f" (and {len(total.failures) - 1} more files)" if len(total.failures) > 1 else ""
            return f"{next(iter(total.failures.values()))}{others}; the next run links what is missing"
        if total.bad_span:
            return self._rejected(total.bad_span)
        if self._first and total.rejected and total.read == total.rejected.total():
            return self._rejected(next(iter(total.examples.values())))
        return None

    def _rejected(self, example: Reject) -> str:
        cause = ": ".join(filter(None, example))
        return f"{cause[:500]} ({self.total.rejected[example.reason]:,} such in rejects)"


def _two_digits(number: float) -> float | int:
    return round(number) if number >= 100 else float(f"{number:.2g}")
