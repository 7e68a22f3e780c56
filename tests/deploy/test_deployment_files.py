"""The deployment files and their manual name what exists. `.ci/check-deploy` checks their form, and runs them."""

import re
from pathlib import Path

import pytest
import yaml

from tests.support.servers import ApiProcess, wait_until
from tests.support.wire import invented_records, stream_name
from topicwire.service.config import ServerConfig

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
