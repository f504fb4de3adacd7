"""Runs the submissions that have changed, and saves each result as it comes."""

import hashlib
from collections.abc import Callable, Iterator

from practicum.classroom.downloads import Attempt
from practicum.classroom.downloads.items import MAX_UPLOAD_BYTES
from practicum.classroom.jobs import Marked, MarkingJob
from practicum.classroom.out_folder import OutFolder, ResultSummary, SavedResult
from practicum.classroom.pools import Pool
from practicum.classroom.results import HandIn, Marking
from practicum.classroom.unpacking import File
from practicum.support.errors import PracticumError
from practicum.support.files import MIB


class ScoringRun:
    def __init__(
        self, folder: OutFolder, saved: dict[str, ResultSummary], lab_digest: str, fingerprint: str
    ) -> None:
        """`saved` is kept up to date. `fingerprint` is of the lab, the limits and the Python."""
        self._folder, self._saved, self._lab_digest = folder, saved, lab_digest
        self._fingerprint, self._secret = fingerprint, folder.secret()
        #: How many were unchanged since an earlier run.
        self.reused = 0

    def run(
        self, attempts: list[Attempt], pool: Pool, progress: Callable[[int, int], None]
    ) -> None:
        done = 0

        def advance() -> None:
            nonlocal done
            progress(done := done + 1, len(attempts))

        progress(0, len(attempts))
        for (submission, key), marked in pool.mark_all(self._jobs(attempts, advance)):
            self._save(submission, key, marked)
            advance()

    def _jobs(
        self, attempts: list[Attempt], advance: Callable[[], None]
    ) -> Iterator[tuple[tuple[HandIn, str], MarkingJob]]:
        for attempt in attempts:
            submission, uploads = attempt.submission, _read(attempt)
            if isinstance(uploads, Marking):
                self._save(submission, "", Marked(uploads))
            elif not self._reuse(submission, key := self._key(uploads)):
                yield (submission, key), MarkingJob(self._secret, uploads)
                continue
            advance()

    def _key(self, uploads: list[File]) -> str:
        hashes = sorted((name, hashlib.sha256(data).hexdigest()) for name, data in uploads)
        # Of several ZIPs, the newest is graded.
        zips = [name for name, _ in uploads if name.lower().endswith(".zip")]
        facts = [self._fingerprint, self._secret, hashes, zips]
        return hashlib.sha256(ascii(facts).encode()).hexdigest()

    def _reuse(self, submission: HandIn, key: str) -> bool:
        earlier = self._saved.get(submission.id)
        if not earlier or earlier.key != key or earlier.marking.standing == "error":
            return False
        if earlier.submission != submission and (saved := self._folder.load(submission.id)):
            self._save(submission, key, saved.marked)
        self.reused += 1
        return True

    def _save(self, submission: HandIn, key: str, marked: Marked) -> None:
        digest = self._lab_digest
        self._folder.save(
            SavedResult(key=key, lab_digest=digest, submission=submission, marked=marked)
        )
        self._saved[submission.id] = ResultSummary(key, digest, submission, marked.marking)


def _read(attempt: Attempt) -> list[File] | Marking:
    """Its files, or why there is nothing to run."""
    if attempt.doubt:
        return Marking(standing="error", reason=attempt.doubt)
    if (size := sum(file.size for file in attempt.files)) > MAX_UPLOAD_BYTES:
        reason = f"It is {size / MIB:,.0f} MiB; the limit is {MAX_UPLOAD_BYTES // MIB} MiB."
        return Marking(standing="unreadable", reason=reason)
    try:
        return [File(file.name, file.read()) for file in attempt.files]
    except PracticumError as error:  # the download is at fault, not the student
        return Marking(standing="error", reason=str(error))
