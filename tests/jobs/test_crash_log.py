import re
from pathlib import Path

from labcoder.jobs.crash_log import explain


def test_a_bug_is_logged_without_the_text_that_it_quotes():
    secret = "a student's words"
    try:
        int(secret)
    except ValueError as error:
        message = explain(error)
    log = Path(re.search(r"the file (.+), which", message)[1]).read_text()
    assert "ValueError" in log
    assert "test_crash_log.py" in log
    assert secret not in log + message
