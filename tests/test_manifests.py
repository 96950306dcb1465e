"""The Kubernetes manifests agree with the image, the service and the docs, and are secure."""

import re
from importlib.metadata import version

import yaml

from regscore.settings import PREFIX, Settings
from tests.examples.running import text_of

OBJECTS = {each["kind"]: each for each in yaml.safe_load_all(text_of("deploy/kubernetes.yaml"))}
TEMPLATE = OBJECTS["Deployment"]["spec"]["template"]
POD = TEMPLATE["spec"]
(CONTAINER,) = POD["containers"]
ENVIRONMENT = {each["name"].removeprefix(PREFIX).lower(): each for each in CONTAINER["env"]}
DOCS = text_of("docs/deployment.md")


def setting(name):
    if name in ENVIRONMENT:
        return int(ENVIRONMENT[name]["value"])
    return Settings.model_fields[name].default


def test_the_pod_is_restricted():
    """Each control of the "restricted" Pod Security Standard is set, or its field is absent."""
    assert not POD.keys() & {
        "hostNetwork",
        "hostPID",
        "hostIPC",
        "initContainers",
        "ephemeralContainers",
    }
    assert "annotations" not in TEMPLATE["metadata"]  # where AppArmor can be turned off
    assert all(volume.keys() == {"name", "emptyDir"} for volume in POD["volumes"])
    assert not any("hostPort" in port for port in CONTAINER["ports"])
    assert "lifecycle" not in CONTAINER
    assert not any(
        "host" in CONTAINER[name]["httpGet"] for name in CONTAINER if name.endswith("Probe")
    )
    user_line = re.search(r"^USER (\d+):(\d+)", text_of("Dockerfile"), re.MULTILINE)
    user, group = map(int, user_line.groups())
    assert user > 0
    assert POD["securityContext"] == {
        "runAsNonRoot": True,
        "runAsUser": user,
        "runAsGroup": group,
        "seccompProfile": {"type": "RuntimeDefault"},
    }
    assert CONTAINER["securityContext"] == {
        "allowPrivilegeEscalation": False,
        "readOnlyRootFilesystem": True,
        "capabilities": {"drop": ["ALL"]},
    }


def test_the_memory_request_holds_the_largest_row_of_the_sizing_table_and_what_waits_beside_it():
    sizing = DOCS.partition("\n## Sizing")[2].partition("\n## ")[0]
    megabytes = [int(size.replace(",", "")) for size in re.findall(r"\| ([\d,]+) MB \|", sizing)]
    requested = CONTAINER["resources"]["requests"]["memory"]
    bodies_and_replies = setting("max_inflight_bytes") * 3 // 2
    needed = (max(megabytes) * 10**6 + bodies_and_replies) * setting("workers")
    gibibytes = int(requested.removesuffix("Gi"))
    assert gibibytes * 2**30 >= needed
    assert CONTAINER["resources"]["limits"]["memory"] == requested
    assert text_of("docker-compose.yml").count(f"mem_limit: {gibibytes}g\n") == 1


def test_the_objects_find_each_other_and_the_service(client):
    for kind in ("Deployment", "PodDisruptionBudget"):
        assert OBJECTS[kind]["spec"]["selector"]["matchLabels"] == TEMPLATE["metadata"]["labels"]
    service = OBJECTS["Service"]["spec"]
    assert service["selector"] == TEMPLATE["metadata"]["labels"]
    ports = {port["name"]: port["containerPort"] for port in CONTAINER["ports"]}
    assert ports[service["ports"][0]["targetPort"]] == setting("port")
    for name in ("startupProbe", "livenessProbe", "readinessProbe"):
        assert ports[CONTAINER[name]["httpGet"]["port"]] == setting("port")
        assert client.get(CONTAINER[name]["httpGet"]["path"]).is_success
    assert CONTAINER["image"] == f"regscore:{version('regscore')}"


def test_the_settings_exist_and_the_key_is_the_one_that_the_docs_make():
    assert ENVIRONMENT.keys() <= Settings.model_fields.keys()
    seconds_to_stop = setting("shutdown_delay") + setting("shutdown_timeout")
    assert POD["terminationGracePeriodSeconds"] > seconds_to_stop
    secret = ENVIRONMENT["api_key"]["valueFrom"]["secretKeyRef"]
    assert f"kubectl create secret generic {secret['name']} --from-literal={secret['key']}=" in DOCS
