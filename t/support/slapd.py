"""A throwaway OpenLDAP directory."""

import subprocess
from collections.abc import Mapping
from pathlib import Path

from .process import PATIENCE, Server, free_port

PEOPLE = "ou=people,dc=example,dc=org"

CONFIG = """\
include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
include /etc/ldap/schema/inetorgperson.schema
moduleload /usr/lib/ldap/back_mdb.so
database mdb
suffix {people}
directory {folder}
access to attrs=userPassword by anonymous auth
access to * by users read
"""


class Directory:
    """Holds a person for each name in `passwords`; use it in a `with` block."""

    def __init__(self, folder: Path, passwords: Mapping[str, str]) -> None:
        config, port = folder / "slapd.conf", free_port()
        config.write_text(CONFIG.format(people=PEOPLE, folder=folder))
        entries = [f"dn: {PEOPLE}\nobjectClass: organizationalUnit\nou: people\n"] + [
            f"dn: uid={name},{PEOPLE}\nobjectClass: inetOrgPerson\nuid: {name}\ncn: {name}\n"
            f"sn: {name}\nuserPassword: {password}\n" for name, password in passwords.items()]
        subprocess.run(["/usr/sbin/slapadd", "-q", "-f", config], input="\n".join(entries),
                       text=True, check=True, timeout=PATIENCE)
        self.url = f"ldap://127.0.0.1:{port}"
        self.server = Server(["/usr/sbin/slapd", "-d", "stats", "-f", config, "-h", self.url],
                             folder / "slapd.log")
        self.server.wait_until("listen", lambda: "slapd starting" in self.server.log)

    @property
    def superset_settings(self) -> str:
        return ("from flask_appbuilder.const import AUTH_LDAP as AUTH_TYPE\n"
                f"AUTH_LDAP_SERVER = '{self.url}'\nAUTH_LDAP_SEARCH = '{PEOPLE}'\n"
                f"AUTH_LDAP_USERNAME_FORMAT = 'uid=%s,{PEOPLE}'\n")

    def __enter__(self) -> "Directory":
        return self

    def __exit__(self, *_: object) -> None:
        self.server.stop()
