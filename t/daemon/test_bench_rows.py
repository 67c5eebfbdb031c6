"""The benchmark `tools` keeps up with the program."""

from bench import tools
from support.facetd import Daemon, write_config
from support.stored_tokens import migrate


def test_every_tool_and_command_has_a_row(cluster, tmp_path, monkeypatch):
    site = cluster.metadata()
    site.make_role(access="write")
    migrate(config := write_config(tmp_path, site, superset={"url": None}))
    with Daemon(config) as daemon:
        assert tools.without_rows(daemon) == set()
        monkeypatch.delitem(tools.TOOLS, "update_dashboard")
        monkeypatch.delitem(tools.COMMANDS, "migrate")
        assert tools.without_rows(daemon) == {"update_dashboard", "migrate"}
