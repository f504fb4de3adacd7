import pytest

LAB = "schema_version: 2\nsteps: [{user: Hi, reply: Hello}, {user: Bye, reply: Bye}]"


@pytest.fixture(params=["breakpoint()", "import pdb; pdb.set_trace()"])
def lab(desk, request):
    desk.write("labs/lab01/lab.yaml", LAB)
    desk.harness(f"""
        import time

        def run_harness(context):
            answer = 6 * 7
            try:
                {request.param}
                time.sleep(0.5)
            except Exception:
                pass
            converse(context)
    """)
    return desk


def test_without_debug_a_breakpoint_says_how_to_stop_there(lab):
    assert "add --debug" in lab.run("test", "lab01").stdout


def test_with_debug_it_stops_and_no_time_limit_holds(lab):
    result = lab.run("test", "lab01", "--debug", "--timeout", 0.2, input="p answer\nc\n")
    assert "(Pdb) 42" in result.stdout
    assert "Score: 2.00 / 2.00" in result.stdout
    assert "without --debug" in lab.run("package", "lab01", "--student-name", "Ann").stderr
