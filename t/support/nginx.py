"""nginx, configured as the manual prints."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from . import TOP, certificates
from .process import Server

# What Debian's nginx.conf has around a site's file, with every path in our own folder.
FRAME = """\
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log access.log;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    scgi_temp_path scgi;
    uwsgi_temp_path uwsgi;
    include site.conf;
}
"""


class Nginx:
    """Serves Superset and facetd under one host, with TLS; use it in a `with` block."""

    def __init__(self, folder: Path, port: int, superset_url: str, facetd_port: int) -> None:
        manual = (TOP / "docs" / "sign-in.md").read_text(encoding="utf-8")
        [site] = re.findall(r"(?ms)^```nginx\n(.*?)^```", manual)
        for name, content in certificates.pair().items():
            (folder / name).write_bytes(content)
        for printed, ours in {
            "listen 443": f"listen 127.0.0.1:{port}",
            "superset.example.org": "127.0.0.1",
            "/etc/ssl/certs/superset.pem": "tls_certificate_file",
            "/etc/ssl/private/superset.key": "tls_key_file",
            "127.0.0.1:8088": urlsplit(superset_url).netloc,
            "127.0.0.1:5008": f"127.0.0.1:{facetd_port}",
        }.items():
            assert printed in site, f"the manual no longer has {printed}"
            site = site.replace(printed, ours)
        (folder / "site.conf").write_text(site)
        (folder / "nginx.conf").write_text(FRAME)
        self.server = Server(["/usr/sbin/nginx", "-e", "stderr", "-p", folder, "-c", "nginx.conf"],
                             folder / "nginx.log")
        self.server.wait_until("listen", (folder / "nginx.pid").exists)

    def __enter__(self) -> "Nginx":
        return self

    def __exit__(self, *_: object) -> None:
        self.server.stop()
