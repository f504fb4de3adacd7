from types import SimpleNamespace

import pytest

from practicum.classroom.first_causes import first_causes


@pytest.mark.parametrize(
    ("steps", "counted"),
    [
        (["omits-tools never-asks never-runs-tool"], "omits-tools"),
        (["ignores-tool-calls never-asks", "never-shows-reply"], "ignores-tool-calls"),
        (["hard-codes-result never-runs-tool"], "never-runs-tool"),
        (["never-asks asks-vaguely", "ignores-refusal"], "never-asks"),
        (["skips-conversation", "waits-for-each leaves-out-context"], "skips-conversation"),
        (["retries-at-once no-backoff"], "retries-at-once"),
        (["leaves-out-context", "forgets-history"], "forgets-history leaves-out-context"),
    ],
)
def test_a_misconception_that_follows_from_another_is_not_counted(steps, counted):
    shown = [SimpleNamespace(misconceptions=step.split()) for step in steps]
    assert first_causes(shown) == counted.split()
