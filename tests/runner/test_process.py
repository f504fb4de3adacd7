from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from practicum.runner.results import InfrastructureError, ProcessResult

pytestmark = pytest.mark.usefixtures("_either_launcher")

ASKS = """
    import os, socket

    def ask():
        port = int(os.environ["ANTHROPIC_BASE_URL"].rpartition(":")[2])
        with socket.create_connection(("127.0.0.1", port)) as connection:
            connection.recv(1)
"""


def serve(runner, process, requests):
    """What had been printed at each request, and the result."""
    runner.environment.model.settimeout(30)
    with ThreadPoolExecutor() as threads:
        waiting, taken = threads.submit(process.wait), []
        for _ in range(requests):
            with runner.environment.model.accept()[0]:
                taken.append(process.take_output())
        return taken, waiting.result()


def test_what_was_printed_before_a_request_is_taken_with_it(runner):
    code = """
    def run_harness(context):
        for number in range(100):
            print(number, "é\\0" * 97 * number)
            ask()
        print("last")
    """
    process = runner.load(ASKS + code).process()
    assert process.take_output() == ""
    taken, result = serve(runner, process, 100)
    assert taken == [f"{number} " + "é\0" * 97 * number + "\n" for number in range(100)]
    assert result.output == "last\n"
    assert result.ending.stdout.endswith("é\0\nlast\n")


def test_of_long_output_the_start_and_the_end_are_kept(runner):
    code = """
    def run_harness(context):
        print("first", "x" * 20_000_000, "last")
        ask()
    """
    [taken], _ = serve(runner, runner.load(ASKS + code).process(), 1)
    assert (taken[:5], taken[-5:]) == ("first", "last\n")
    assert 1_000_000 < len(taken) < 1_100_000


@pytest.mark.parametrize("as_command", [False, True])
def test_data_and_variables_are_for_one_process(runner, as_command):
    code = """
    import os, pathlib
    folder = pathlib.Path(os.environ["PRACTICUM_DATA"])
    print(os.getenv("EXTRA"), [path.read_text() for path in folder.rglob("*.md")])
    (folder / "left.md").write_text("left")
    run_harness = id
    """
    runner.load(code, as_command=as_command)
    first = runner.process(data={"a/b.md": "€".encode()}, environment={"EXTRA": "1"}).wait()
    assert (first.output, runner.process().wait().output) == ("1 ['€']\n", "None []\n")
    with pytest.raises(InfrastructureError, match="outside its folder"):
        runner.process(data={"../b.md": b""}).wait()


def test_a_stopped_process_gives_its_reason_and_a_result_that_can_be_saved(runner):
    code = """
    def run_harness(context):
        with open("logs/out", "wb") as file:
            file.write(bytes([255]))
        context.record("wrote")
        ask()
    """
    process = runner.load(ASKS + code).process(watched_files=["out"])
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(process.wait)
        with runner.environment.model.accept()[0]:
            process.stop("it asked")
            result = waiting.result()
    assert (result.ending.error_type, result.ending.message) == ("Runaway", "it asked")
    assert result.files["out"].fresh == b"\xff"
    assert msgspec.json.decode(msgspec.json.encode(result), type=ProcessResult) == result


def test_the_same_code_makes_the_same_choices(runner):
    code = """
    import random
    def run_harness(context):
        print(set("abcdefghijklmnop"), random.random())
    """
    first, second = (runner.load(code).process().wait().output for _ in range(2))
    assert first == second != ""


def test_what_a_program_leaves_for_its_exit_is_still_done(runner):
    code = """
    import atexit, threading

    class Log:
        def __del__(self):
            print("finalised")

    def run_harness(context):
        global log
        log = Log()
        atexit.register(print, "at exit")
        threading.Timer(0.01, print, ["thread"]).start()
    """
    assert runner.load(code).process().wait().output == "thread\nat exit\nfinalised\n"
