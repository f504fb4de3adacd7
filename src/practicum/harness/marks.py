"""What a worker tells the grader amid its output. Once in the pipe, it cannot be taken back."""

LENGTH = 16
#: The rest goes into a report file. Events past this size are left out of it.
MAX_REPORT_BYTES = 4 * 1024 * 1024


def mark(word: str) -> bytes:
    return b"\0" + word.encode().ljust(LENGTH - 1, b"~")


#: Student code is about to run. A death before this is ours; after it, the student's.
READY = mark("ready")
#: Which of the two time limits applies from now on.
IMPORTING, RUNNING = mark("importing"), mark("running")
#: In a traceback, what follows this may differ between two crashes that have one cause.
VALUES_HEADING = "The values on your last line above:"
