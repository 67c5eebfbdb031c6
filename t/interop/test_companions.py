"""facet-workspaces and facet-desktop, through the official clients."""

import json
from pathlib import Path

import pytest

from support import sampling
from support.chromium import PROGRAM as DESKTOP
from support.chromium import App
from support.client import ToolResult
from support.official import call_officially
from support.workspaces import Machine, Site

TITLE = '$(touch x); "'


@pytest.mark.parametrize("client, transport",
                         sampling.first(1, [("sdk", "http"), ("client-pinned", "stdio")]))
def test_from_a_task_to_an_agent_and_back(cluster, client, transport):
    with Site(cluster) as site:
        server, ada = site.serve(), site.organization().member("ada")
        machine = Machine(ada, server.url).start()
        machine.project()
        way = {"url": server.url, "token": ada.key()} if transport == "http" else {"command": [
            "env", f"FACET_WORKSPACES_KEY={ada.key()}", str(site.program), "-c", str(site.config),
            "stdio"]}

        def call(tool, **arguments):
            seen = call_officially(client=client, **way,
                                   call={"name": tool, "arguments": arguments})
            assert (len(seen["tools"]), seen["errors"]) == (17, [])
            return ToolResult.of(seen["result"])

        [task] = call("create_task", tasks=[{"title": TITLE}]).value["created"]
        device = {"deviceId": call("list_devices").value["devices"][0]["deviceId"]}
        [project] = call("list_projects", **device).value["projects"]
        [made] = call("create_workspace", **device, projectId=project["id"],
                      workspaces=[{"branchName": task["title"]}]).value["created"]
        started = call("start_agent_session", **device, taskId=task["id"],
                       workspaceId=made["workspaceId"]).value
        assert started["status"] == "running"
        folder, prompt = machine.agent_run()
        assert folder == made["worktreePath"] and f"\nTitle: {TITLE}\n" in prompt
        assert not list(machine.home.rglob("x"))

        (work := Path(folder, "work.txt")).write_text("hours of it")
        deletion = device | {"workspaceIds": [made["workspaceId"]]}
        assert "uncommitted work (work.txt)" in call("delete_workspace", **deletion).error
        assert work.read_text() == "hours of it"
        commit = machine.commit(folder, {})
        machine.end_agent(started["paneId"])
        call("update_task", updates=[{"taskId": task["slug"], "branch": made["branch"],
                                      "comment": "Done.",
                                      "statusId": ada.at(server).status("completed")}])
        assert call("get_task", taskId=task["id"]).value["task"].items() >= {
            "title": TITLE, "statusName": "Done", "branch": "touch-x"}.items()
        assert call("delete_workspace", **deletion).value["summary"]["succeeded"] == 1
        assert not work.parent.exists()
        assert machine.git(project["mainRepoPath"], "rev-parse", "touch-x") == commit


@pytest.mark.parametrize("client", sampling.first(1, ["client-pinned", "sdk"]))
def test_a_client_takes_a_screenshot(client):
    with App() as app:
        seen = call_officially(client=client, call={"name": "take_screenshot", "arguments": {}},
                               command=[str(DESKTOP), "--launch", app.url, "--allow-evaluate"])
    assert (len(seen["tools"]), seen["errors"]) == (9, [])
    assert seen["result"]["content"][0]["data"].startswith("iVBORw0KGgo")


def test_the_desktop_mounts_in_facetd(serve, tmp_path):
    """A child may not write in a folder above facetd's own files, so it is given another."""
    (scratch := tmp_path / "scratch").mkdir()
    with App() as app:
        (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"app": {
            "command": str(DESKTOP), "args": ["--launch", app.url, "--allow-evaluate"],
            "env": {"TMPDIR": str(scratch)}}}}))
        daemon = serve(extensions={"servers": str(tmp_path / "mcp.json")})
        emma = daemon.client("emma")
        daemon.server.wait_until("mount it", lambda: "app_click" in emma.tools())
        assert emma.call("app_click", text="Greet").text == 'Clicked <button> "Greet"'
        assert '"hi"' in emma.call("app_inspect_dom", selector="#outcome").text
        emma.call("app_evaluate_js", code="document.body.textContent = Array.from("
                  "{length: 2000}, Math.random).join(' ')")
        [block] = emma.request(
            "tools/call", name="app_take_screenshot", arguments={}).result["content"]
        assert block["type"] == "image" and len(block["data"]) > 50_000
