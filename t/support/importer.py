"""What `facetd-import --with-secrets` would print, for tests that have no Superset."""

import base64

from .facetd import SECRET_KEY


def importer_output(uri: str, password: str, key: str = SECRET_KEY, more: str = "") -> str:
    """`more` continues the section [superset]."""
    return ("[server]\nlisten = 127.0.0.1:0\npublic_url = http://localhost/mcp\n"
            f"[superset]\nmetadata = {uri}\n"
            "metadata_password_file = credentials/metadata-password\n"
            f"secret_key_file = credentials/secret-key\nhooks = none\nauth_type = db\n{more}\n"
            f"[secrets]\nmetadata_password_file = {base64.b64encode(password.encode()).decode()}\n"
            f"secret_key_file = {base64.b64encode(key.encode()).decode()}\n")
