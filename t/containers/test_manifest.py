"""A real API server admits the Kubernetes manifest, and its pod's commands work in the image."""

import json
import os
import subprocess
from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection

import pytest
import yaml

from support import CACHE, TOP
from support.client import Client
from support.facetd import SECRET_KEY
from support.image import Container, Mount
from support.postgres import METADATA_PASSWORD
from support.process import PATIENCE, Server, wait_for

TOOLS = CACHE / "containers/bin"
MANIFEST = TOP / "containers/kubernetes.yaml"
OBJECTS = {item["kind"]: item for item in yaml.safe_load_all(MANIFEST.read_text())}
POD = OBJECTS["Deployment"]["spec"]["template"]["spec"]
[MIGRATE], [SERVE] = POD["initContainers"], POD["containers"]
PORTS = {port["name"]: port["containerPort"] for port in SERVE["ports"]}

# Not 127.0.0.1: probes and clients reach a pod by an address of its own.
POD_ADDRESS = "127.0.0.2"


@pytest.fixture(scope="module")
def kubectl(private_network, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kubernetes")
    (folder / "tokens").write_text("token,admin,1,system:masters\n")
    subprocess.run(["openssl", "genrsa", "-out", folder / "key", "2048"], check=True)

    def run(*arguments, stdin=""):
        return subprocess.run(
            [TOOLS / "kubectl", "--server=https://127.0.0.1:6443", "--token=token",
             "--insecure-skip-tls-verify", *arguments], env={"HOME": folder}, input=stdin,
            capture_output=True, text=True, timeout=PATIENCE)

    etcd = Server([TOOLS / "etcd", "--data-dir=data"], folder / "etcd.log")
    api = Server([TOOLS / "kube-apiserver", "--etcd-servers=http://127.0.0.1:2379",
                  "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
                  "--endpoint-reconciler-type=none", "--cert-dir=.", "--token-auth-file=tokens",
                  "--service-account-issuer=test", "--service-account-key-file=key",
                  "--service-account-signing-key-file=key"], folder / "api.log")
    try:
        api.wait_until("listen", lambda: "Serving securely" in api.log)
        api.wait_until("be ready", lambda: run("get", "--raw=/readyz").returncode == 0)
        yield run
    finally:
        api.kill()
        etcd.kill()


def test_the_api_server_admits_it_under_the_restricted_policy(kubectl):
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {
        "name": "superset", "labels": {"pod-security.kubernetes.io/warn": "restricted"}}}
    assert kubectl("create", "--filename=-", stdin=json.dumps(namespace)).returncode == 0

    def create(text):
        return kubectl("create", "--namespace=superset", "--dry-run=server", "--validate=strict",
                       "--warnings-as-errors", "--filename=-", stdin=text)

    text = MANIFEST.read_text()
    done = create(text)
    assert (done.returncode, done.stdout.count(" created")) == (0, len(OBJECTS)), done.stderr
    assert "unknown field" in create(text.replace("startupProbe", "startProbe")).stderr
    assert "PodSecurity" in create(text.replace("drop: [ALL]", "drop: []")).stderr


def secret_volume(folder, **files):
    """As the kubelet lays one out: root owns the files, and links lead to them."""
    [volume] = POD["volumes"]
    (folder / "..1").mkdir(parents=True)
    (folder / "..data").symlink_to("..1")
    for name, content in files.items():
        (folder / "..1" / name).write_text(content)
        (folder / "..1" / name).chmod(volume["secret"]["defaultMode"])
        os.chown(folder / "..1" / name, 0, POD["securityContext"]["fsGroup"])
        (folder / name).symlink_to(f"..data/{name}")
    return folder


def probe(kind):
    request = SERVE[f"{kind}Probe"]["httpGet"]
    with closing(HTTPConnection(POD_ADDRESS, PORTS[request["port"]], PATIENCE)) as connection:
        connection.request("GET", request["path"])
        return connection.getresponse().status


def test_the_pod_migrates_serves_and_answers_its_probes(image, database, tmp_path):
    database.load(image.path("/usr/share/facetd/role.sql"), access="links")
    database.sql("ALTER ROLE facetd PASSWORD %s", METADATA_PASSWORD)
    secret = secret_volume(tmp_path / "secret", **{"metadata-password": METADATA_PASSWORD,
                                                   "secret-key": SECRET_KEY})
    assert image.user == "{runAsUser}:{runAsGroup}".format(**POD["securityContext"])
    assert all(MIGRATE[key] == SERVE[key] for key in ("image", "envFrom", "volumeMounts"))
    pod = Container(image, OBJECTS["ConfigMap"]["data"],
                    [Mount(secret, mount["mountPath"]) for mount in SERVE["volumeMounts"]])
    assert pod.output(*image.entrypoint, "--version").split()[1] == SERVE["image"].split(":")[1]
    pod.output(*image.entrypoint, *MIGRATE["args"])
    with pod.serving(tmp_path / "log"):
        assert [probe(kind) for kind in ("startup", "liveness", "readiness")] == [200] * 3
        pod.output("sh", "-c", 'command -v "$0"', *SERVE["lifecycle"]["preStop"]["exec"]["command"])

    # With hooks = custom only a live Superset could answer a call.
    pod = replace(pod, env=pod.env | {"FACETD_SUPERSET_HOOKS": "none"})
    pod.output(*image.entrypoint, *MIGRATE["args"])
    token = pod.output("facetd", "token", "alice").strip()
    [port] = OBJECTS["Service"]["spec"]["ports"]
    with pod.serving(tmp_path / "log"), closing(
            Client(f"http://{POD_ADDRESS}:{PORTS[port['targetPort']]}/mcp", token)) as client:
        link = client.resolve("sales", "sao paulo", apply=True).value["url"]
        assert link.startswith("https://superset.example.org/superset/dashboard/p/")
        database.cluster.stop()
        wait_for("the pod to be unready", lambda: probe("readiness") == 503)
        assert probe("liveness") == 200
