import urllib.request

import pytest

from practicum import Simulator


@pytest.mark.parametrize("acceleration", [1e9, 1], ids=["instant", "paced"])
def test_a_failure_of_ours_closes_the_connection_and_spares_later_requests(
    monkeypatch, caplog, acceleration
):
    def broken(*arguments):
        raise RuntimeError("a fault of ours")

    body = b'{"model": "m", "messages": [{"role": "user", "content": "Hi"}]}'
    with Simulator(["One.", "Two."], acceleration=acceleration) as sim:
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(f"{sim.base_url}/chat/completions", body, headers)
        with monkeypatch.context() as patch:
            patch.setattr("practicum.server.connection.Connection._write", broken)
            with pytest.raises(ConnectionError):
                urllib.request.urlopen(request, timeout=3)
        with urllib.request.urlopen(request, timeout=3) as reply:
            assert b"Two." in reply.read()
    assert "a fault of ours" in caplog.text
