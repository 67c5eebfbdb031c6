"""find_users, list_roles and list_tags: from a name to the ID that another tool takes."""

import pytest

from support.boards import ALICE, DANA, EXECUTIVES
from support.facetd import Daemon, write_config
from support.releases import add_subjects

CHANGES = """
    UPDATE ab_user SET first_name = 'Dana', last_name = 'O''Neil 100%', email = 'boss@example.org'
     WHERE username = 'dana';
    DELETE FROM tagged_object; DELETE FROM tag;
    INSERT INTO tag (id, name, type, description) VALUES (1, 'Sales', 'custom', 'Of sales'),
        (2, 'owner:2', 'owner', NULL), (3, 'favorited_by:2', 'favorited_by', NULL),
        (4, 'type:chart', 'type', NULL), (5, 'Finance', 'custom', NULL)"""
FORGET = """DELETE FROM ab_permission_view_role WHERE permission_view_id IN (
    SELECT pv.id FROM ab_permission_view pv JOIN ab_permission p ON p.id = permission_id
      JOIN ab_view_menu v ON v.id = view_menu_id WHERE (p.name, v.name) = (%s, %s))"""
TOOLS = {"find_users": {"query": "a"}, "list_roles": {}, "list_tags": {}}


@pytest.fixture(scope="module", params=["4.1", "6.1", "development"])
def alice(request, cluster, tmp_path_factory):
    site = cluster.metadata(request.param.replace("development", "next"))
    if request.param == "development":
        add_subjects(site)
    site.sql(CHANGES)
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), site,
                             superset={"hidden_users": "sam, robot"})) as running:
        yield running.client("alice")


def users(client, query, **more):
    return client.call("find_users", request={"query": query, **more})


def test_a_user_is_found_by_any_name_and_without_an_address(alice):
    for query in "DANA", " dana o'neil ", "boss@", "%":
        assert users(alice, query).value == {"count": 1, "truncated": False, "users": [
            {"id": DANA, "username": "dana", "first_name": "Dana", "last_name": "O'Neil 100%"}]}


def test_inactive_and_hidden_users_are_not_found(alice):
    assert users(alice, "ivan").value["users"] == users(alice, "sam").value["users"] == []


def test_a_page_of_users_says_that_there_are_more(alice):
    found = users(alice, "a", page_size=2).value
    assert (found["count"], found["truncated"]) == (2, True)
    assert ALICE in [user["id"] for user in users(alice, "a", page_size=100).value["users"]]
    assert "not blank" in users(alice, " ").error


def test_roles_have_only_names(alice):
    found = alice.call("list_roles", request={"search": "execut"}).value
    assert [(role["id"], list(role)) for role in found["roles"]] == [(EXECUTIVES, ["id", "name"])]
    first = alice.call("list_roles", request={"page_size": 2}).value
    assert [role["name"] for role in first["roles"]] == ["Admin", "Alpha"] and first["has_next"]


def test_tags_name_no_person(alice):
    def names(**request):
        return [tag["name"] for tag in alice.call("list_tags", request=request).value["tags"]]

    assert names() == ["Finance", "Sales", "type:chart"]
    assert names(search="owner") == []
    assert names(search="a", filters=[{"col": "type", "opr": "eq", "value": "custom"}],
                 order_column="id") == ["Sales", "Finance"]


@pytest.mark.parametrize("permission, refused", [
    (("can_write", "Dashboard"), {"find_users", "list_roles"}),
    (("can_read", "Tag"), {"list_tags"})])
def test_each_needs_its_permission(metadata, serve_shared, permission, refused):
    metadata.sql(FORGET, *permission)
    client = serve_shared().client("alice")
    for tool, request in TOOLS.items():
        result = client.call(tool, request=request)
        assert "Permission denied" in result.error if tool in refused else result.value


def test_guests_and_custom_sites_get_no_names(serve):
    for client in serve().guest(1), serve(superset={"hooks": "custom"}).client("admin"):
        for tool, request in TOOLS.items():
            assert "Permission denied" in client.call(tool, request=request).error
