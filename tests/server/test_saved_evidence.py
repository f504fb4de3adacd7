import shutil
from pathlib import Path

import msgspec
from wire.kit import KIOSK, open_session

from practicum.client.guided import describe_event
from practicum.client.simulator import Event

SAMPLE = Path(__file__).parents[1] / "formats" / "session-evidence-1.jsonl"


def test_saved_evidence_opens_and_a_new_server_leaves_it_alone(simulator, tmp_path):
    events = msgspec.json.Decoder(Event).decode_lines(SAMPLE.read_bytes())
    assert describe_event(events[2]).startswith("reply: ask-dogs")
    saved = Path(shutil.copy(SAMPLE, tmp_path / "sim-00000001.jsonl"))
    header, _ = open_session(simulator(KIOSK, evidence_dir=tmp_path))
    assert header == {"X-CIT-Sim-Session": "sim-00000002"}
    assert saved.read_bytes() == SAMPLE.read_bytes()
