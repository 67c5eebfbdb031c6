"""`search` against queries that were model-labelled before its ranking was written."""

import json

from support import FIXTURES

QUERIES = json.loads((FIXTURES / "search-queries.json").read_bytes())


def test_the_right_object_is_in_the_first_three_90_times_in_100(daemon):
    clients = {user: daemon.client(user) for user in {case["user"] for case in QUERIES}}
    missed = []
    for case in QUERIES:
        reply = clients[case["user"]].call("search", request={"query": case["query"]})
        first = [[one["type"], one["id"]] for one in reply.value["results"][:3]]
        if not any(one in case["right"] for one in first):
            missed.append(f"{case['user']}: {case['query']!r} gives {first}, not {case['right']}")
    print(*missed, sep="\n")
    assert len(QUERIES) == 100 and len(missed) <= 10
