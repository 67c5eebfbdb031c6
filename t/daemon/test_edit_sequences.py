"""All the tools that edit a dashboard together: in random order, undone, and at the same time."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import sampling
from support.boards import Boards
from support.facetd import Daemon, write_config
from support.layout_rules import faults
from support.random_edits import Stored, check, random_edit, with_tabs
from support.releases import add_subjects
from support.stored_tokens import migrate

SLUGS = ["sales", "support", "operations", "partners", "planning", "explorer", "legacy", "blank"]
# The first seed and how many. Any 16 in a row begin at each of the test's dashboards.
SEEDS = {"4.1": (0, sampling.count(16, 120)), "6.1": (120, sampling.count(8, 40)),
         "development": (160, sampling.count(16, 40))}


@pytest.fixture(scope="module", params=list(SEEDS))
def boards(request, cluster, tmp_path_factory):
    site = cluster.metadata(request.param.replace("development", "next"))
    if request.param == "development":
        add_subjects(site)
    site.make_role(access="write")
    config = write_config(tmp_path_factory.mktemp("facetd"), site, superset={"time_zone": "UTC"})
    migrate(config)
    with site.session() as cursor, Daemon(config) as daemon:
        made = Boards(site, cursor)
        made.daemon, made.seeds = daemon, SEEDS[request.param]
        yield made


def copy_and_undo(boards, client, board, source):
    made = client.call("duplicate_dashboard", request={
        "dashboard_id": board, "dashboard_title": "Copy"}).value
    copy = Stored(boards, made["dashboard"]["id"])
    assert (copy.above, copy.filters, copy.charts) == (source.above, source.filters, source.charts)
    assert client.call("undo_change", request={"change_id": made["change_id"]}).value
    assert client.dashboard(made["dashboard"]["id"]).error_type == "not_found"
    assert Stored(boards, board).values() == source.values()


def run_sequence(boards, client, board, rng, outcomes):
    now, done = Stored(boards, board), []
    for _ in range(rng.randint(2, 5)):
        edit = random_edit(rng, now)
        print(edit.tool, edit.request)
        if rng.random() < 0.15:
            edit.send(client, board, dry_run=True)
            assert Stored(boards, board).values() == now.values()
        result, new = edit.send(client, board), Stored(boards, board)
        outcomes[edit.tool, result.is_error] += 1
        if result.is_error:
            assert edit.may_be_refused, result.text
        else:
            check(now, new, edit)
        if result.is_error or result.value["change_id"] is None:
            assert new.values() == now.values()
        else:
            done.append((result.value["change_id"], now))
        now = new
    if (luck := rng.random()) < 0.1:
        copy_and_undo(boards, boards.daemon.client("admin"), board, now)
    elif luck < 0.2:
        deleted = client.call("delete_dashboard", request={"identifier": board}).value
        assert client.dashboard(board).error_type == "not_found"
        done.append((deleted["change_id"], now))
    for change, before in reversed(done):
        assert client.call("undo_change", request={"change_id": change}).value
        assert Stored(boards, board).values() == before.values()


def test_random_edits_change_only_what_they_name_and_are_undone(boards):
    alice, outcomes = boards.daemon.client("alice"), Counter()
    built = alice.call("generate_dashboard", request={"tabs": [
        {"name": "One", "chart_ids": [1, 2, 3]}, {"name": "Two", "chart_ids": [5, 8]}]}).value
    starts = [*map(boards.copy, SLUGS), *[with_tabs(boards)] * 6, *[built["dashboard"]["id"]] * 2]
    first, count = boards.seeds
    for seed in range(first, first + count):
        print("seed", seed)
        run_sequence(boards, alice, starts[seed % len(starts)], random.Random(seed), outcomes)
    layout = "manage_dashboard_layout"
    assert outcomes[layout, False] > 2 * outcomes[layout, True] > 0


def test_two_agents_that_edit_at_once_lose_nothing(boards):
    board, rounds = with_tabs(boards), range(3)

    def edit(user, charts):
        client, changes = boards.daemon.client(user), []
        for number, chart in zip(rounds, charts, strict=True):
            name = f"{user} {number}"
            for tool, request in [
                    ("add_chart_to_existing_dashboard", {"chart_id": chart}),
                    ("manage_dashboard_layout", {"operations": [{"op": "add_tab", "name": name}]}),
                    ("manage_dashboard_markdown", {"add": [
                        {"component_type": "header", "text": name, "target_tab": name}]}),
                    ("manage_native_filters", {"add": [  # its default is tried without the lock
                        {"filter_type": "filter_select", "name": name, "dataset_id": 1,
                         "column": "channel", "default_value": ["web"]}]}),
                    ("update_dashboard", {"json_metadata_overrides": {
                        "label_colors": {name: "red"}}})]:
                key = "identifier" if tool == "update_dashboard" else "dashboard_id"
                reply = client.call(tool, request={key: board, **request})
                changes.append(reply.value["change_id"])
        return changes

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(edit, ["alice", "admin"], [[7, 8, 9], [10, 11, 12]])
    now = Stored(boards, board)
    names = {f"{user} {number}" for user in ("alice", "admin") for number in rounds}
    assert list(faults(now.layout)) == [] and now.charts == list(range(1, 13))
    assert len(now.of_type("CHART")) == 12 and len({*first, *second}) == 30
    for kind in "TAB", "HEADER":
        assert names <= {now.layout[key]["meta"]["text"] for key in now.of_type(kind)}
    assert names <= {one.get("name") for one in now.filters.values()}
    assert names <= set(now.settings["label_colors"])
