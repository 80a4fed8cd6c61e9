"""Nothing that playbooks can depend on goes away without an upgrade step in the changelog."""

import pytest
import yaml

from devtools.promises import broken, promise, read, unexplained, unrecorded, upgrade_steps
from devtools.surface import option_facts, surface

CREATE = "module/swagger_k8s_create_core_v1_namespaced_config_map"


@pytest.fixture(scope="module")
def today():
    return surface()


def test_every_promise_is_kept_or_has_its_upgrade_step(today):
    problems = unexplained(read(), today, upgrade_steps())
    assert not problems, "Playbooks would break:\n" + "\n".join(problems[:50])


def test_the_record_is_that_of_today(today):
    news = [*unrecorded(read(), today), *map(str, broken(read(), today))]
    assert not news, "If these are here to stay, run ./dev promise:\n" + "\n".join(news[:50])


@pytest.mark.parametrize(
    ("subject", "fact"),
    [
        (CREATE, "metadata"),
        (CREATE, "token~api_key"),
        (CREATE, 'dry_run:"All"'),
        (CREATE, ">result"),
        (CREATE, "@core"),
        (CREATE, "@all"),
        ("module/k8s_apply", ">objects.action"),
        ("inventory/cluster", "running_only=true"),
        ("inventory/cluster", "$kubeapi_labels"),
        ("connection/pod", "pod~$kubeapi_pod"),
        ("lookup/secret", "kubeconfig"),
        ("filter/quantity", "unit~1"),
        ("environment", "kube_api~K8S_AUTH_HOST"),
        ("stored", "kubeapi.ops/v1"),
    ],
)
def test_a_loss_is_noticed(today, subject, fact):
    assert f"{subject} lost {fact}" in map(str, broken(read(), {**today, subject: today[subject] - {fact}}))
    others = {name: facts for name, facts in today.items() if name != subject}
    assert f"{subject} is gone" in map(str, broken(read(), others))


@pytest.mark.parametrize(
    ("before", "after", "problems"),
    [
        ({"a": {"default": 1}}, {"a": {"default": 2}}, ["m lost a=1"]),
        ({"a": {}}, {"a": {"default": False}}, ["m lost a"]),
        ({"a": {}}, {"a": {"required": True}}, ["m lost a", "m now requires a"]),
        ({}, {"a": {"required": True}}, ["m now requires a"]),
        ({"a": {"required": True}}, {}, ["m lost a!"]),
        ({"a": {"options": {"b": {}}}}, {"a": {}}, ["m lost a.b"]),
        ({"a": {}}, {"a": {"options": {"b": {"required": True}}}}, ["m now requires a.b"]),
        ({}, {"a": {"options": {"b": {"required": True}}}}, []),
        ({"a": {"required": True}}, {"a": {"default": 1}}, []),
        ({"a": {"choices": [1]}}, {"a": {"choices": [1, 2], "aliases": ["b"]}, "c": {}}, []),
    ],
)
def test_only_growth_is_no_break(before, after, problems):
    assert [*map(str, broken({"m": set(option_facts(before))}, {"m": set(option_facts(after))}))] == problems


@pytest.mark.parametrize(
    ("subject", "before", "after", "entry", "near_misses"),
    [
        (
            "module/k8s_apply",
            "wait=false",
            "wait=true",
            "k8s_apply - set ``wait: false``.",
            ["k8s_scale - set ``wait``.", "k8s_apply - set ``wait_timeout``.", "k8s_apply - do not wait."],
        ),
        (CREATE, "name", "name!", "swagger_k8s_create_* - set ``name``.", ["swagger_k8s_read_* - set ``name``."]),
        ("module/k8s_log", "name name~pod", "name", "kubeapi.ops.k8s_log lost ``pod``.", ["k8s_log - ``name``."]),
        ("module/k8s_log", 'a a~b a:"c" a.d', "", "k8s_log lost ``a``.", ["k8s_log lost ``b``."]),
        ("module/k8s_log", ">a >a.b", ">a", "k8s_log lost ``a.b``.", ["k8s_log lost ``a``."]),
        ("environment", "token~KUBE_TOKEN", "", "Unset ``KUBE_TOKEN``.", ["Set ``token``."]),
        ("module/k8s_log", "name", None, "``k8s_log`` is removed.", ["``k8s_log`` - ``name`` is removed."]),
    ],
)
def test_a_break_needs_an_entry_that_names_it(subject, before, after, entry, near_misses):
    record, now = {subject: set(before.split())}, {} if after is None else {subject: set(after.split())}
    assert unexplained(record, now, near_misses) and not unexplained(record, now, [entry])


def test_no_entry_gives_up_what_a_release_stored():
    record = {"stored": {"applyset-"}, "module_utils/operation": {"Resource"}, "doc_fragment/operation.get": set()}
    now = {"stored": set(), "module_utils/operation": set()}
    assert len(unexplained(record, now, ["``*`` is removed, with ``applyset-`` and ``Resource``."])) == 3


def test_the_entries_are_those_of_the_fragments_and_the_newest_release(tmp_path):
    releases = {version: {"changes": {"breaking_changes": [version]}} for version in ("1.9.0", "1.10.0")}
    (tmp_path / "changelog.yaml").write_text(yaml.safe_dump({"releases": releases}))
    (tmp_path / "fragments").mkdir()
    (tmp_path / "fragments/a.yml").write_text("{breaking_changes: [next], bugfixes: [other]}")
    (tmp_path / "fragments/empty.yaml").touch()
    assert upgrade_steps(tmp_path) == ["1.10.0", "next"]


def test_the_command_records_what_is_new_and_only_the_breaks_that_have_an_entry(today, tmp_path):
    path = tmp_path / "promises.txt"
    grown = {**today, CREATE: today[CREATE] | {"colour"}, "module/k8s_new": set()}
    steps = ["``k8s_new`` is removed.", "swagger_k8s_* - leave ``colour`` out."]
    assert promise(today, [], path) == 0
    assert unrecorded(read(path), grown) == ["module/k8s_new", f"{CREATE} colour"]
    assert promise(grown, [], path) == 0 and read(path) == grown
    assert promise(today, steps[:1], path) == 1 and read(path) == grown
    assert promise(today, steps, path) == 0 and read(path) == today
