"""A throwaway PgBouncer in transaction mode, before every database of a cluster."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .postgres import METADATA_PASSWORD, METADATA_ROLE, WAREHOUSE_PASSWORD, Cluster
from .process import Server, free_port

CONFIG = """
[databases]
* = host=127.0.0.1 port={server_port}

[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = transaction
default_pool_size = {pool_size}
server_round_robin = 1
"""


@contextmanager
def pgbouncer(cluster: Cluster, pool_size: int) -> Iterator[int]:
    """Gives its port. Transactions take the pool's connections by turns."""
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="facetd-pgbouncer-",
                                     dir=cluster.folder.parent) as name:
        folder = Path(name)
        (folder / "pgbouncer.ini").write_text(
            CONFIG.format(server_port=cluster.port, port=port, pool_size=pool_size))
        (folder / "users").write_text(f'"{METADATA_ROLE}" "{METADATA_PASSWORD}"\n'
                                      f'"warehouse_reader" "{WAREHOUSE_PASSWORD}"\n')
        if cluster.owner:
            for path in folder, *folder.iterdir():
                os.chown(path, *cluster.owner)
        server = Server(["/usr/sbin/pgbouncer", "pgbouncer.ini"], folder / "log",
                        user=cluster.owner)
        server.wait_until("start", lambda: "process up" in server.log)
        try:
            yield port
        finally:
            server.stop()
