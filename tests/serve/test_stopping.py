from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import requests

from tests.support.served import PATIENCE, eventually


def test_it_ends_though_requests_are_in_flight(new_server):
    answers = []

    def keep_asking(_):
        with requests.Session() as session, suppress(requests.RequestException):
            session.trust_env = False
            for _ in range(2000):
                answers.append(session.get(f"{new_server.url}/healthz", timeout=PATIENCE))

    new_server.start()
    with ThreadPoolExecutor(8) as pool:
        pool.map(keep_asking, range(8))
        eventually(lambda: len(answers) > 40)
        new_server.stop()

    assert new_server.process.returncode == 0
