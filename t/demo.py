"""Shows facetd at work on the sample retailer. ./bootstrap demo runs this."""

import argparse
import json
import shlex
import sys
import tempfile
import textwrap
import time
from pathlib import Path

from support import Json, tokens
from support.app_host import AppHost
from support.boards import tree
from support.client import ask, selecting
from support.facetd import FACETD, Daemon, write_config
from support.postgres import Cluster, Database
from support.showing import WIDTH, as_json, bold, heading, stop_on_signals

TOKEN_DAYS = 7

# The tabs of the sales dashboard. Each row maps its charts to their widths, in twelfths.
SALES_TABS = {"Overview": [{1: 4, 8: 4, 9: 4}, {3: 7, 2: 5}],
              "Products": [{4: 6, 6: 6}, {10: 12}],
              "Orders": [{5: 12}, {7: 12}]}


def arrange_sales(metadata: Database) -> None:
    """The fixture gives each chart a row to itself, which no one would want to look at."""
    rows = {f"ROW-{name}{number}": row
            for name, tab in SALES_TABS.items() for number, row in enumerate(tab)}
    position = tree(
        ("ROOT_ID", "TABS-1"), ("TABS-1", *(f"TAB-{name}" for name in SALES_TABS)),
        *((f"TAB-{name}", *(key for key in rows if name in key)) for name in SALES_TABS),
        *((key, *(f"CHART-{chart}" for chart in row)) for key, row in rows.items()))
    for name in SALES_TABS:
        position[f"TAB-{name}"]["meta"] = {"text": name}
    for row in rows.values():
        for chart, width in row.items():
            position[f"CHART-{chart}"]["meta"]["width"] = width
    metadata.sql("UPDATE dashboards SET position_json = %s WHERE slug = 'sales'",
                 json.dumps(position))


def print_values(values: list[object]) -> None:
    """Wraps between values, never inside one."""
    line = "   "
    for value in map(as_json, values):
        if len(line) + len(value) + 2 > WIDTH:
            print(line.rstrip())
            line = "   "
        line += f" {value} "
    print(line.rstrip())


def show_request(daemon: Daemon, user: str, tool: str, request: Json) -> Json:
    print(f"\n  {bold(user)} calls {tool}")
    for name, value in request.items():
        print(f"    {name}: {as_json(value)}")
    return daemon.client(user).call(tool, request=request).value


def show_call(daemon: Daemon, user: str, item: Json, selections: Json | None = None) -> None:
    request: Json = {"identifier": "sales", "include_filter_values": True,
                     "filter_value_requests": [item]}
    if selections:
        request["filter_state"] = selecting(selections)
    answer = show_request(daemon, user, "get_dashboard_info", request)
    options = answer["native_filters"][0]["available_values"]
    if options["status"] != "complete":
        sys.exit(f"demo: facetd answered {as_json(options)}")
    print(f"  {bold('facetd')} answers with the complete list")
    print_values(options["values"])


def show_resolution(daemon: Daemon, user: str, *words: str, **selections: list[str]) -> None:
    request: Json = {"identifier": "sales", "terms": [{"text": word} for word in words],
                     "apply": True}
    if selections:
        request["filter_state"] = selecting(selections)
    answer = show_request(daemon, user, "resolve_dashboard_filters", request)
    print(f"  {bold('facetd')} answers {answer['status']}")
    for term in answer["terms"]:
        for match in term["matches"]:
            print(f"    {as_json(term['text'])}: {as_json(match['value'])} in {match['filter_id']}"
                  f" ({match['match']})")
    for change in answer["changes"]:
        print(f"    {change['filter_id']} changes from {as_json(change['from'])}"
              f" to {as_json(change['to'])}")
    if "conflict" in answer:
        print("    no row has", " and ".join(as_json(one["text"]) for one in answer["conflict"]))
    if answer["url"]:
        print(f"    {answer['url']}")


def tour(daemon: Daemon) -> None:
    heading("1. From words to a link",
            "One call finds each word's filter and spelling, changes a parent that stands in the "
            "way, and checks that the dashboard will not be blank. It never guesses.")
    show_resolution(daemon, "alice", "sao paulo", "web", "2023")
    show_resolution(daemon, "alice", "Cayenne", region=["Africa"])
    show_resolution(daemon, "alice", "Germny")
    show_resolution(daemon, "alice", "Berlin", "Japan")
    heading("2. One dropdown, two users",
            "The Region filter of the sales dashboard. Superset's row-level security keeps emma "
            "to online orders in her own regions, so she is offered only those.")
    show_call(daemon, "admin", ask("region"))
    show_call(daemon, "emma", ask("region"))
    heading("3. A cascade",
            "Picking a region narrows Country, and picking a country narrows City.")
    show_call(daemon, "emma", ask("country"), {"region": ["Asia Pacific"]})
    show_call(daemon, "emma", ask("city"), {"country": ["Japan"]})
    heading("4. A search",
            "The warehouse does the matching, under the same rules: a search cannot find a value "
            "that the list would hide.")
    show_call(daemon, "admin", ask("country", search="united"))
    show_call(daemon, "emma", ask("country", search="united"))


def print_client_settings(daemon: Daemon) -> None:
    token = tokens.mint("emma", exp=int(time.time()) + TOKEN_DAYS * 86400)
    header = f"Authorization: Bearer {token}"
    cursor = {"mcpServers": {"facetd": {"url": daemon.url,
                                        "headers": {"Authorization": f"Bearer {token}"}}}}
    facetd = [str(FACETD), "-c", str(daemon.config)]
    heading(f"Serving at {daemon.url}",
            f"These settings sign in as emma, for {TOKEN_DAYS} days. Then ask your agent: "
            "show me osaka, web, 2024 on the sales dashboard.")
    for client, setting in {
        "Claude Code": shlex.join(
            ["claude", "mcp", "add", "--transport", "http", "facetd", daemon.url,
             "--header", header]),
        "Cursor, in ~/.cursor/mcp.json": json.dumps(cursor, indent=2),
        "MCP Inspector": shlex.join(
            ["npx", "@modelcontextprotocol/inspector", "--transport", "http",
             "--server-url", daemon.url, "--header", header]),
        "A token for another user": shlex.join([*facetd, "token", "admin"]),
        "Why emma sees what she sees": shlex.join(
            [*facetd, "choices", "sales", "city", "--user", "emma", "--explain"]),
    }.items():
        print(f"\n{bold(client)}\n{textwrap.indent(setting, '  ')}")
    heading("Signing in through a browser",
            "That needs a running Superset to check the password, and this demo has none. "
            "./bootstrap demo sign-in starts one, which it first installs with micromamba.")


def stay_up(daemon: Daemon) -> None:
    print_client_settings(daemon)
    with AppHost(daemon.url) as host:
        heading("The dashboard in the chat",
                "This page plays a chat client that shows MCP Apps. Open it in a browser on this "
                "machine, and pick a sample user. Whoever has the address can act as any of them.")
        print(f"\n  {host.url}")
        print("\nCtrl-C stops the demo and removes its data.", flush=True)
        daemon.server.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--serve", action="store_true", help="stay up for your own MCP client")
    serve = parser.parse_args().serve
    stop_on_signals()

    print("==> Starting a throwaway PostgreSQL with a sample retailer and its Superset metadata",
          file=sys.stderr)
    with Cluster() as cluster, tempfile.TemporaryDirectory(prefix="facetd-demo-") as folder:
        metadata = cluster.metadata()
        metadata.allow_permalinks()
        arrange_sales(metadata)
        with Daemon(write_config(Path(folder), metadata, superset={"url": None})) as daemon:
            tour(daemon)
            if serve:
                stay_up(daemon)
    print("\nAll stopped. To try your own agent on this data: ./bootstrap demo --serve")


if __name__ == "__main__":
    main()
