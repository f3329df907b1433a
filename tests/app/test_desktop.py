import os

from dtviz.desktop.instance import Instance


def test_a_second_start_finds_the_first(tmp_path):
    assert Instance(tmp_path).running_address() is None
    Instance(tmp_path).announce("http://127.0.0.1:8501")
    assert Instance(tmp_path).running_address() == "http://127.0.0.1:8501"


def test_the_record_of_a_server_that_was_killed_is_replaced(tmp_path):
    for left in ("", "nonsense", f"{os.getpid()} 5\nhttp://127.0.0.1:8501\n"):
        (tmp_path / "running.txt").write_text(left)
        assert Instance(tmp_path).running_address() is None
        assert "8501\n" not in (tmp_path / "running.txt").read_text()
