from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import requests

from tests.support.served import PATIENCE, eventually


def test_it_ends_though_requests_are_in_flight(unstarted):
    answers = []

    def keep_asking(_):
        with requests.Session() as session, suppress(requests.RequestException):
            session.trust_env = False
            for _ in range(2000):
                answers.append(session.get(f"{unstarted.url}/healthz", timeout=PATIENCE))

    unstarted.start()
    with ThreadPoolExecutor(8) as pool:
        pool.map(keep_asking, range(8))
        eventually(lambda: len(answers) > 40)
        unstarted.stop()

    assert unstarted.process.returncode == 0
