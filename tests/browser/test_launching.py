import re
from pathlib import Path

import pytest

playwright = pytest.importorskip("playwright", reason="needs the browser extra")


def test_every_feature_that_playwright_turns_off_stays_off():
    """Chromium reads only the last --disable-features, which is ours."""
    from practicum.grading.browser.launching import _switches

    bundle = Path(playwright.__file__).parent / "driver/package/lib/coreBundle.js"
    if not bundle.is_file():
        pytest.skip("this Playwright keeps its switches elsewhere")
    listed = (
        bundle.read_text(encoding="utf-8").partition("disabledFeatures = [")[2].partition("]")[0]
    )
    theirs = set(re.findall(r'^\s*"(\w+)"', listed, re.M))
    [ours] = (switch for switch in _switches([]) if switch.startswith("--disable-features="))
    assert theirs
    assert theirs <= set(ours.partition("=")[2].split(","))
