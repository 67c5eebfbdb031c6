"""Users and databases for SQL Lab, in the metadata of a running Superset."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from .facetd import Daemon, Section, run, write_config
from .postgres import Database

WAREHOUSE = 1

# Alpha has every database and may make datasets. Auditor is exempt from the base row rule.
ANALYST_ROLES = ("Alpha", "sql_lab", "Auditor")

# Other tests number these tables' rows by themselves.
NUMBERED = ("ab_user ab_user_role dbs tables table_columns sql_metrics sqlatable_user slices"
            " slice_user dashboards dashboard_user dashboard_slices").split()


def unique(stem: str) -> str:
    return f"{stem}_{uuid.uuid4().hex[:8]}"


class SqlLab(ExitStack):
    """Use it in a `with` block. What it adds to the metadata stays there.

    `analyst` names a user who has SQL Lab and every database, and whom no row rule binds.
    `daemon` may write, keeps a history, and knows Superset's `url`.
    """

    def __init__(self, site: Database, url: str, new_folder: Callable[[], Path]) -> None:
        super().__init__()
        self.site, self.url, self._new_folder = site, url, new_folder
        self.prepare()
        self.analyst = self.user(*ANALYST_ROLES)
        self.daemon = self.serve()

    def prepare(self) -> None:
        self.site.sql(";".join(
            f"SELECT setval('{table}_id_seq', greatest(max(id), nextval('{table}_id_seq')))"
            f" FROM {table}" for table in NUMBERED))
        self.site.make_role(access="write")
        done = run(self.configure(), "migrate")
        assert done.returncode == 0, done.stderr

    def configure(self, superset: Section = {}, **overrides: Section) -> Path:
        return write_config(self._new_folder(), self.site,
                            superset={"url": self.url, **superset}, **overrides)

    def serve(self, **overrides: Section) -> Daemon:
        """Another daemon. Each keyword amends that section of its settings."""
        return self.enter_context(Daemon(self.configure(**overrides)))

    def user(self, *roles: str) -> str:
        """The name of a new user, who has the fixture's password."""
        name = unique("analyst")
        self.site.sql(
            "INSERT INTO ab_user (id, username, first_name, last_name, email, active, password,"
            " created_on, changed_on) SELECT nextval('ab_user_id_seq'), %s, 'Quinn', %s, %s, true,"
            " password, created_on, changed_on FROM ab_user WHERE username = 'alice'",
            name, name, f"{name}@example.com")
        assert len(self._give(name, roles)) == len(roles)
        return name

    @contextmanager
    def given(self, user: str, *roles: str) -> Iterator[None]:
        """Lends roles to one of the fixture's users: by default SQL Lab and the warehouse."""
        rows = self._give(user, roles or ("sql_lab", "Warehouse Database"))
        try:
            yield
        finally:
            self.site.sql("DELETE FROM ab_user_role WHERE id = ANY (%s)", rows)

    def _give(self, user: str, roles: tuple[str, ...]) -> list[int]:
        return [row for row, in self.site.sql(
            "INSERT INTO ab_user_role (id, user_id, role_id)"
            " SELECT nextval('ab_user_role_id_seq'), u.id, r.id FROM ab_user u, ab_role r"
            " WHERE u.username = %s AND r.name = ANY (%s) ON CONFLICT DO NOTHING RETURNING id",
            user, list(roles))]

    def database(self, **fields: object) -> int:
        """The ID of a new entry for the warehouse. `fields` are columns of Superset's `dbs`."""
        copied = ["sqlalchemy_uri", "password", "extra", "expose_in_sqllab", "allow_dml",
                  "allow_run_async", "created_on", "changed_on"]
        copied = [name for name in copied if name not in fields]
        fields = {"database_name": unique("Warehouse"), "uuid": str(uuid.uuid4()), **fields}
        [(number,)] = self.site.sql(
            f"INSERT INTO dbs ({', '.join([*copied, *fields])})"
            f" SELECT {', '.join(copied + ['%s'] * len(fields))} FROM dbs"
            f" WHERE id = {WAREHOUSE} RETURNING id", *fields.values())
        return int(number)
