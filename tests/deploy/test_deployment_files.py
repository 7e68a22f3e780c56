"""The deployment files and their manual name what exists. `.ci/check-deploy` checks their form, and runs them."""

import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest
import yaml

from tests.support.postgres import running_postgres
from tests.support.servers import ApiProcess, free_port, wait_until
from tests.support.wire import invented_records, stream_name
from topicwire.service.config import ServerConfig
from topicwire.store.embedded.server import embedded_redis

ROOT = Path(__file__).parents[2]
METRIC = re.compile(r"\btopicwire_[a-z_]+")
VARIABLE = re.compile(r"\bTOPICWIRE_([A-Z_]+)")


@pytest.fixture(scope="module")
def served(redis_url):
    """The text of `/metrics`, once a live stream has given every metric a value."""
    with ApiProcess(redis_url, upkeep_seconds=0.1) as server:
        first, *rest = [record | {"published_at": None} for record in invented_records(100)]
        path = f"/v1/streams/{stream_name()}/documents"
        server.client.post(path, json=first).raise_for_status()
        server.client.post(f"{path}/batch", json=rest).raise_for_status()
        wait_until(lambda: "\ntopicwire_largest_topic_ratio{" in server.client.get("/metrics").text)
        return server.client.get("/metrics").text


def test_alerts_select_series_that_are_served(served):
    selectors = re.findall(
        rf'({METRIC.pattern})(?:{{(\w+!?="\w+")}})?', (ROOT / "deploy/prometheus/alerts.yml").read_text()
    )
    assert len(selectors) > 10
    for name, label in selectors:
        assert re.search(rf"^{name}\b.*{label.replace('!', '')}", served, re.MULTILINE), (name, label)


def test_the_manual_lists_every_metric_and_no_other(served):
    names = set(re.findall(rf"# TYPE ({METRIC.pattern})", served))
    assert set(METRIC.findall((ROOT / "docs/operations.md").read_text())) == names


def test_deployments_set_only_variables_that_are_read():
    files = [ROOT / "Dockerfile", ROOT / "docker-compose.yml", *(ROOT / "deploy").rglob("*.yaml")]
    named = {name.lower() for file in files for name in VARIABLE.findall(file.read_text())}
    assert named - set(ServerConfig.model_fields) == {"metrics_port"}  # The worker command reads that one.


def compose_environment(service, **shell):
    variables = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"][service]["environment"]
    return {
        name: re.sub(r"\${(\w+):-(.*?)}", lambda found: shell.get(found[1], found[2]), value)
        for name, value in variables.items()
    }


@pytest.mark.parametrize("service", ["api", "worker"])
def test_compose_passes_on_every_setting_that_it_does_not_fix(service):
    fixed = {"host", "port", "data_dir", "redis_url", "database_url", "no_worker"}
    fixed |= {"allow_unauthenticated", "allow_volatile_redis"}
    shell = {f"TOPICWIRE_{name.upper()}": name for name in ServerConfig.model_fields.keys() - fixed}
    assert shell.items() - compose_environment(service, **shell).items() == set()


def test_compose_gives_every_process_one_database_on_a_volume():
    compose = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
    (url,) = {compose_environment(service)["TOPICWIRE_DATABASE_URL"] for service in ("api", "worker")}
    (mount,) = compose["services"][urlsplit(url).hostname]["volumes"]
    volume, folder = mount.split(":")
    assert volume in compose["volumes"] and folder == "/var/lib/postgresql/data"


@pytest.mark.parametrize(
    ("arguments", "variables", "starts"),
    [
        ("serve --no-worker", {}, False),
        ("worker", {"TOPICWIRE_DATABASE_URL": ""}, False),
        ("rebuild --accept-loss", {}, False),
        ("serve", {"TOPICWIRE_DATABASE_URL": "postgresql://postgres/topicwire"}, True),
        ("serve", {"TOPICWIRE_DATA_DIR": "/data"}, True),
        ("worker --database-url=sqlite:////data/news.sqlite", {}, True),
        ("serve --help", {}, True),
        ("detect -", {}, True),
    ],
)
def test_the_image_keeps_no_documents_in_its_temporary_folder(tmp_path, arguments, variables, starts):
    for folder in ("bin", "kernels"):
        (tmp_path / folder).mkdir()
    entrypoint = shutil.copy(ROOT / "deploy/image/entrypoint", tmp_path / "bin")
    (tmp_path / "bin/topicwire").write_text('#!/bin/sh\necho "$@"')
    (tmp_path / "bin/topicwire").chmod(0o755)
    environment = {"PATH": f"{tmp_path}/bin:/usr/bin:/bin", "NUMBA_CACHE_DIR": str(tmp_path / "cache")} | variables
    result = subprocess.run([entrypoint, *arguments.split()], env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stdout.strip()) == ((0, arguments) if starts else (2, ""))
    assert ("TOPICWIRE_DATABASE_URL" in result.stderr) != starts


@pytest.mark.usefixtures("postgres")
def test_any_password_given_to_compose_opens_its_database(tmp_path, monkeypatch):
    password, port, path = "p@ss/w:rd#%41?", free_port(), f"/v1/streams/{stream_name()}"
    with running_postgres(port) as database:
        with psycopg.connect(f"postgresql://topicwire@127.0.0.1:{port}/postgres", autocommit=True) as connection:
            connection.execute(f"ALTER USER topicwire PASSWORD '{password}'")
            (database.folder / "data/pg_hba.conf").write_text("host all all 127.0.0.1/32 scram-sha-256")
            connection.execute("CREATE DATABASE topicwire")
            connection.execute("SELECT pg_reload_conf()")
        variables = compose_environment("api", POSTGRES_PASSWORD=password)
        url = variables["TOPICWIRE_DATABASE_URL"].replace("postgres:5432", f"127.0.0.1:{port}")
        assert password not in url
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        with embedded_redis(tmp_path) as redis_url, ApiProcess(redis_url, database_url=url) as server:
            server.client.post(f"{path}/documents", json={"title": "Ferry runs aground"}).raise_for_status()
            assert server.client.get(f"{path}/search?q=ferry").raise_for_status().json()["total"] == 1


def test_a_password_that_would_change_the_host_is_refused():
    with pytest.raises(ValueError, match="percent-encoded"):
        ServerConfig(database_url="postgresql://topicwire:p@ss@localhost/topicwire")


def test_kubernetes_scrapes_send_a_key_under_a_job_name_that_the_alerts_know():
    def first(name):
        return next(yaml.safe_load_all((ROOT / "deploy" / name).read_text()))

    (expected_job,) = set(re.findall(r'job=~"(.+?)"', (ROOT / "deploy/prometheus/alerts.yml").read_text()))
    (job,) = first("prometheus/kubernetes-scrape.yml")["scrape_configs"]
    assert re.fullmatch(expected_job, job["job_name"]) and job["authorization"]["credentials_file"]

    monitor, secret = first("kubernetes/pod-monitor.yaml")["spec"], first("kubernetes/secret.example.yaml")
    for name in ("api", "worker"):
        labels = first(f"kubernetes/{name}.yaml")["spec"]["template"]["metadata"]["labels"]
        assert monitor["selector"]["matchLabels"].items() <= labels.items()
        assert all(labels[rule["key"]] in rule["values"] for rule in monitor["selector"]["matchExpressions"])
        assert re.fullmatch(expected_job, labels[monitor["jobLabel"]])
    (endpoint,), pod = monitor["podMetricsEndpoints"], first("kubernetes/process.patch.yaml")["spec"]["template"]
    key = endpoint["authorization"]["credentials"]
    assert key["name"] == secret["metadata"]["name"] and key["key"] in secret["stringData"]
    assert endpoint["port"] == pod["spec"]["containers"][0]["ports"][0]["name"]
    assert "metadata" not in pod  # Annotations would invite a scrape without a key.


@pytest.mark.parametrize("store", ["valkey", "postgres"])
@pytest.mark.parametrize("process", ["api", "worker"])
def test_kubernetes_lets_every_process_reach_both_stores(store, process):
    def named(name, kind):
        objects = yaml.safe_load_all((ROOT / f"deploy/kubernetes/{name}.yaml").read_text())
        return next(one["spec"] for one in objects if one["kind"] == kind)

    labels = named(process, "Deployment")["template"]["metadata"]["labels"]
    (rule,) = named(store, "NetworkPolicy")["ingress"]
    assert any(peer["podSelector"]["matchLabels"].items() <= labels.items() for peer in rule["from"])
