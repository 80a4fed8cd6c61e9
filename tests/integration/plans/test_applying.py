"""A run under a plan changes what the plan says, and nothing else."""

import json
import shutil
import subprocess

import pytest

from sandbox.programs import program
from sandbox.versions import HELM_3, HELM_4
from tests.support import CASES, eventually, faults
from tests.support.objects import apps, config_map, core, definition, deployment, manifest, pod_spec, rule
from tests.support.plans import changes, doubts, task
from tests.support.workspace import ANSIBLE_BIN, LOCAL, Workspace

slow = pytest.mark.slow


def secret(password, name="login"):
    return manifest("v1", "Secret", name, stringData={"password": password, "user": "someone"})


@pytest.fixture
def upgrade(pipeline, ansible, namespace):
    """A task whose plan changes an image and a password, creates one ConfigMap and prunes another."""

    def version(number, *more, **spec):
        objects = [deployment(image=f"example.org/web:{number}", **spec), secret(f"password-{number}"), *more]
        return task("k8s_apply", definition=objects, namespace=namespace, prune="shop", force_conflicts=True)

    ansible.task(version(1, config_map("old", a="1"), replicas=0))
    pipeline.plan([version(2, config_map("new", a="1"), replicas=0)])
    return lambda *more, number=2, replicas=0: version(number, config_map("new", a="1"), *more, replicas=replicas)


def test_an_edit_of_a_planned_field_makes_it_stale_and_others_do_not(upgrade, under_plan, cluster, namespace):
    web, login, old = (
        apps(namespace, "deployments", "web"),
        core(namespace, "secrets", "login"),
        core(namespace, "configmaps", "old"),
    )

    def stale():
        return under_plan(
            task("k8s_config", kind="ConfigMap", name="new", namespace=namespace, literals={"a": "1"}), "PlanStale"
        )["msg"]

    def set_image(tag):
        step = {"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": f"example.org/web:{tag}"}
        cluster.patch(web, [step], fieldManager="hotfix")

    set_image(9)
    assert f'in Deployment {namespace}/web, "hotfix" at ' in (said := stale()) and "[name=main].image" in said
    set_image(1)
    cluster.post(core(namespace, "configmaps"), config_map("new", b="theirs"), fieldManager="rival")
    assert f'ConfigMap {namespace}/new has been made by "rival"' in stale()
    cluster.delete(core(namespace, "configmaps", "new"))
    cluster.patch(old, {"data": {"a": "precious"}}, fieldManager="editor")
    assert "changed data.a" in stale()
    cluster.patch(old, {"data": {"a": "1", "b": "precious"}}, fieldManager="editor")
    assert "changed data.b" in stale()
    assert under_plan(upgrade(), "PlanStale", kubeapi_unplanned=True)
    cluster.patch(old, {"data": {"b": None}})
    for path in (web, login, old):
        cluster.patch(path, {"metadata": {"labels": {"audited": "yes"}}}, fieldManager="auditor")
    assert under_plan(upgrade())["changed"]
    assert cluster.get(old) is None and cluster.get(web)["metadata"]["labels"]["audited"] == "yes"
    assert not under_plan(upgrade())["changed"]


def test_an_edited_secret_makes_it_stale_though_the_plan_has_no_value(upgrade, pipeline, cluster, namespace):
    cluster.patch(core(namespace, "secrets", "login"), {"stringData": {"password": "rotated-3"}}, fieldManager="vault")
    said = pipeline.apply([upgrade()], refused="PlanStale")
    assert '"vault" at' in said and "data.password" in said and "rotated" not in said and not pipeline.writes


def test_a_value_that_is_hidden_for_another_tasks_secret_is_still_watched(pipeline, cluster, namespace):
    def tasks(name):
        objects = config_map("app", database=name), secret(name)
        return [task("k8s_apply", definition=one, namespace=namespace, force_conflicts=True) for one in objects]

    pipeline.deploy(tasks("shop"))
    assert pipeline.plan(tasks("store"))["changes"][0]["fields"][0]["before"] == "(hidden)"
    cluster.patch(core(namespace, "configmaps", "app"), {"data": {"database": "hotfix"}}, fieldManager="someone")
    assert "data.database" in pipeline.apply(tasks("store"), refused="PlanStale")


@slow
def test_what_one_task_deletes_and_the_next_makes_again_is_held_to_its_content(pipeline, cluster, namespace):
    def tasks(value):
        place = {"name": "a", "namespace": namespace}
        # Older releases of Ansible refuse async in check mode.
        later = {"async": "{{ 0 if ansible_check_mode and ansible_version.minor < 19 else 60 }}", "poll": 1}
        creation = task("swagger_k8s_create_core_v1_namespaced_config_map", later, data={"a": value}, **place)
        return [task("k8s_request", verb="delete", kind="cm", **place), creation]

    cluster.post(core(namespace, "configmaps"), config_map("a", a="1"))
    assert pipeline.plan(tasks("2"))["counts"] == {"create": 1, "change": 0, "delete": 1}
    assert "data.a" in pipeline.apply(tasks("3"), refused="PlanViolated")
    for _again in range(2):
        pipeline.apply(tasks("2"))
        assert cluster.get(core(namespace, "configmaps", "a"))["data"] == {"a": "2"}


@slow
def test_a_patch_that_cannot_be_foreseen_frees_only_its_own_task(pipeline, namespace):
    def tasks(replicas):
        web, step = (
            {"kind": "Deployment", "name": "web", "namespace": namespace},
            {"op": "add", "path": "/spec/paused", "value": True},
        )
        creation = task("k8s_apply", definition=deployment(replicas=0), namespace=namespace)
        return [
            creation,
            task("k8s_request", verb="patch", body=[step], **web),
            task("k8s_scale", replicas=replicas, **web),
        ]

    pipeline.plan(tasks(2))
    assert "spec.replicas" in pipeline.apply(tasks(7), refused="PlanViolated")


@slow
def test_a_readers_plan_allows_for_what_the_server_drops_or_replaces(pipeline, cluster, namespace):
    def tasks(kind, login):
        service = manifest("v1", "Service", "web", spec={"type": kind, "ports": [{"port": 80}]})
        logins = {"imagePullSecrets": [{"name": login}]}
        patch = task("k8s_request", verb="patch", kind="sa", name="default", body=logins, namespace=namespace)
        return [task("k8s_apply", definition=service, namespace=namespace), patch]

    pipeline.deploy(tasks("NodePort", "old"))
    cluster.patch(core(namespace, "serviceaccounts", "default"), {"metadata": {"managedFields": [{}]}})
    pipeline.plan(tasks("ClusterIP", "new"), connection=cluster.user([rule("*", "get", "list")], namespace))
    pipeline.apply(tasks("ClusterIP", "new"))
    assert cluster.get(core(namespace, "serviceaccounts", "default"))["imagePullSecrets"] == [{"name": "new"}]


@slow
def test_the_roles_hold_what_only_a_later_run_needs(pipeline, cluster, namespace):
    cluster.post("/api/v1/nodes", {"metadata": {"name": namespace}})
    chart = {"chart": str(CASES / "charts/crds"), "helm_binary": str(program("helm", HELM_4)), "create_namespace": True}

    def config(value):
        return task(
            "k8s_config",
            kind="ConfigMap",
            name="a",
            literals={"a": value},
            append_hash=True,
            keep=0,
            namespace=namespace,
        )

    taint = task("k8s_taint", name=namespace, taints=["a:NoSchedule"])
    pipeline.plan([task("helm_release", name="shop", namespace=f"{namespace}-new", **chart)])
    outside = next(role for role in pipeline.roles if role["kind"] == "ClusterRole")["rules"]
    assert not [one for one in outside if "delete" in one["verbs"]]
    pipeline.plan([config("1"), taint])
    run = pipeline.run([config("1"), taint, config("2")], connection=pipeline.service_account())
    cluster.delete(f"/api/v1/nodes/{namespace}")
    assert run.rc == 0 and run.result["deleted"] == [run.results[0]["name"]], run.output


def test_what_the_plan_lacks_is_refused_before_it_is_sent(upgrade, under_plan, cluster, namespace):
    place, web = {"namespace": namespace}, apps(namespace, "deployments", "web")
    cluster.post(core(namespace, "configmaps"), config_map("bystander", labels={"a": "b"}))
    unplanned = {
        "[name=main].image": upgrade(number=3),
        "spec.replicas": upgrade(replicas=5),
        "extra: the plan does not create it": upgrade(config_map("extra")),
        "data.b": task("k8s_apply", definition=config_map("new", a="1", b="2"), **place),
        ", data.a": task("swagger_k8s_create_core_v1_namespaced_config_map", name="new", data={"a": "2"}, **place),
        "does not delete it": task("k8s_request", verb="delete", kind="deploy", name="web", **place),
        "bystander": task("k8s_request", verb="delete_collection", kind="cm", label_selector="a=b", **place),
        "replicas": task("k8s_scale", kind="Deployment", name="web", replicas=2, **place),
        "restartedAt": task("k8s_rollout", action="restart", name="web", **place),
        "Lease": task("k8s_lock", name="turn", holder="me", **place),
    }
    for words, step in unplanned.items():
        assert words in under_plan(step, "PlanViolated")["msg"]
    cluster.patch(web, {"spec": {"replicas": 4}})  # The plan did not say that this would be put back.
    assert "spec.replicas" in under_plan(upgrade(), "PlanViolated")["msg"]
    assert under_plan(upgrade(config_map("extra")), kubeapi_unplanned=True)["changed"]


@slow
def test_an_interrupted_run_goes_on(upgrade, pipeline, faulty, cluster, namespace):
    faulty.inject(faults.status(422), "DELETE", "configmaps/old$")
    assert pipeline.run([upgrade()], "-e", "kubeapi_plan=plan", connection=faulty.connection).rc == 2
    assert cluster.get(core(namespace, "configmaps", "new")) and cluster.get(core(namespace, "configmaps", "old"))
    pipeline.apply([upgrade()])
    assert [write.name for write in pipeline.writes] == ["old"]


@slow
def test_a_run_that_is_killed_goes_on_from_two_hosts_at_once(upgrade, pipeline, faulty, cluster, namespace, tmp_path):
    faulty.inject(faults.if_real(faults.stall(forwarded=True)), "PATCH", "/deployments/")
    workspace = Workspace(tmp_path)
    play = {"hosts": "all", "gather_facts": False, "vars": {"kubeapi_connection": faulty.connection}}
    command = [ANSIBLE_BIN / "ansible-playbook", workspace.write("play.yml", [{**play, "tasks": [upgrade()]}])]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen([*command, "-ekubeapi_plan=plan"], env=workspace.environment(), cwd=tmp_path, **quiet) as run:
        eventually(lambda: "web:2" in str(cluster.get(apps(namespace, "deployments", "web"))["spec"]), timeout=60)
        run.kill()
    assert cluster.get(core(namespace, "configmaps", "old"))
    pipeline.play = {"hosts": "all"}
    pipeline.apply([upgrade()], "-i", workspace.write("two.yml", {"all": {"hosts": {"a": LOCAL, "b": LOCAL}}}))
    assert {write.name for write in pipeline.writes} == {"old"}


@slow
def test_another_cluster_is_refused(upgrade, pipeline, own_cluster, cluster):
    other = own_cluster(cluster.version)
    with other.audit() as log:
        assert "is none of those" in pipeline.apply([upgrade()], connection=other.connection, refused="PlanStale")
    assert not log.writes


def test_a_damaged_or_newer_plan_is_a_clear_error(upgrade, ansible, pipeline, cluster, namespace, tmp_path):
    text = (pipeline.folder / "plan.json").read_text()
    plan = json.loads(text)
    spoilt = {
        "is damaged": [
            text[:-200],
            "[]",
            "",
            json.dumps({**plan, "changes": plan["changes"][1:]}),
            text.replace('"path"', '"x"'),
        ],
        "newer kubeapi.ops": [json.dumps({"format": 2})],
    }
    for words, texts in spoilt.items():
        for number, one in enumerate(texts):
            (path := tmp_path / f"{len(words)}-{number}.json").write_text(one)
            assert words in ansible.fail("k8s_info", {"kind": "ns"}, vars={"kubeapi_plan": str(path)})["msg"]
    assert "Cannot read the plan" in ansible.fail("k8s_info", {"kind": "ns"}, vars={"kubeapi_plan": "/none"})["msg"]
    (tmp_path / "windows.json").write_text(text.replace("\n", "\r\n"), encoding="utf-16")
    assert ansible.task({**upgrade(), "vars": {"kubeapi_plan": str(tmp_path / "windows.json")}})["changed"]


def every_module(namespace, group):
    place, role = {"namespace": namespace}, "rbac.authorization.k8s.io"
    service = manifest("v1", "Service", "web", spec={"type": "NodePort", "ports": [{"port": 80}]})
    reader = manifest(
        f"{role}/v1", "Role", "reader", rules=[{"apiGroups": [""], "resources": ["endpoints"], "verbs": ["get"]}]
    )
    binding = manifest(
        f"{role}/v1", "RoleBinding", "reader", roleRef={"apiGroup": role, "kind": "Role", "name": "reader"}
    )
    app = [deployment(replicas=0), service, secret("drawn-{{ 99999999 | random }}"), reader, binding]
    return [
        task("k8s_apply", definition=[manifest("v1", "Namespace", namespace), definition(group)]),
        task("k8s_lock", name="turn", holder="drawn-{{ 99999999 | random }}", **place),
        task(
            "k8s_apply",
            definition=[*app, manifest(f"{group}/v1", "Till", "front", spec={"replicas": 1})],
            prune="shop",
            **place,
        ),
        task("k8s_wait", kind="Deployment", name="web", **place),
        task("k8s_rollout", action="restart", name="web", wait=True, **place),
        task("k8s_scale", kind="Deployment", name="web", replicas=1, **place),
        task("k8s_scale", kind=f"Till.{group}", name="front", replicas=2, **place),
        task(
            "k8s_config",
            kind="ConfigMap",
            name="settings",
            literals={"a": "1"},
            labels={"a": "b"},
            append_hash=True,
            **place,
        ),
        task("k8s_request", verb="patch", kind="cm", label_selector="a=b", metadata={"labels": {"c": "d"}}, **place),
        task("swagger_k8s_create_core_v1_namespaced_config_map", metadata={"generateName": "note-"}, **place),
        task("swagger_k8s_create_core_v1_namespaced_config_map", name="scratch", data={"a": "1"}, **place),
        task("swagger_k8s_replace_core_v1_namespaced_config_map", name="scratch", data={"b": "2"}, **place),
        task("swagger_k8s_delete_core_v1_namespaced_config_map", name="scratch", **place),
        task(
            "swagger_k8s_patch_core_v1_namespaced_service",
            name="web",
            spec={"ports": [{"port": 80, "name": "a"}]},
            **place,
        ),
    ]


def test_every_module_on_an_empty_cluster(pipeline, cluster, namespace):
    new = f"{namespace}-new"
    tasks = every_module(new, f"{namespace}.example.org")
    plan = pipeline.plan(tasks)
    assert plan["counts"] == {"create": 11, "change": 0, "delete": 0}
    assert ("Till", "has a kind whose CRD is not there yet") in doubts(plan)
    pipeline.apply(tasks)
    assert cluster.get(apps(new, "deployments", "web"))["spec"]["replicas"] == 1
    assert cluster.get(f"/apis/{namespace}.example.org/v1/namespaces/{new}/tills/front")["spec"]["replicas"] == 2


@slow
def test_the_roles_of_a_plan_suffice_and_allow_no_more(pipeline, cluster, namespace):
    new = f"{namespace}-new"
    tasks = every_module(new, f"{namespace}.example.org")
    pipeline.plan(tasks)
    cluster.post("/api/v1/namespaces", {"metadata": {"name": new}})
    account = pipeline.service_account()
    pipeline.deploy(tasks, connection=account)
    smaller = task("k8s_apply", definition=[deployment(image="example.org/web:2")], namespace=new, prune="shop")
    pipeline.plan([smaller], connection=account)
    pipeline.apply([smaller], connection=account)
    assert cluster.get(core(new, "services", "web")) is None
    rules = {(one["kind"], *rule["resources"]): rule for one in pipeline.roles for rule in one["rules"]}
    assert "*" not in json.dumps(list(rules.values())) and {kind for kind, resource in rules} == {"Role"}

    def may(verb, resource, *flags):
        user = f"--as=system:serviceaccount:default:deployer-{namespace}"
        return cluster.kubectl("auth", "can-i", verb, resource, user, *flags, check=False).returncode == 0

    assert may("patch", f"namespaces/{new}") and not may("patch", "namespaces/default")
    assert not any((may("get", "secrets"), may("delete", f"namespaces/{new}"), may("create", "pods", "-n", new)))


@slow
def test_a_playbook_of_kubernetes_core_under_the_overlay(pipeline, overlay, cluster, namespace):
    new, group = f"{namespace}-new", f"{namespace}.example.org"
    pipeline.env = {**overlay, "KUBECONFIG": cluster.kubeconfig}
    web = {"kind": "Deployment", "api_version": "apps/v1", "name": "web", "namespace": new}

    def tasks(version):
        objects = [deployment(image=f"example.org/web:{version}", replicas=0), secret(f"password-{version}")]
        label = {"op": "add", "path": "/metadata/labels", "value": {"version": version}}
        return [
            task("kubernetes.core.k8s", definition=[manifest("v1", "Namespace", new), definition(group)]),
            task("kubernetes.core.k8s", definition=objects, namespace=new, apply=True, wait=True),
            task("kubernetes.core.k8s", definition=manifest(f"{group}/v1", "Till", "a", new, spec={"a": version})),
            task("kubernetes.core.k8s_info", wait=True, **web),
            task("kubernetes.core.k8s_json_patch", patch=[label], **web),
            task("kubernetes.core.k8s_scale", replicas=1, wait=False, **web),
            task("kubernetes.core.k8s", state="absent", kind="Secret", name="login", namespace=new),
        ]

    assert pipeline.plan(tasks("1"))["counts"] == {"create": 5, "change": 0, "delete": 0}
    cluster.post("/api/v1/namespaces", {"metadata": {"name": new}})
    account = pipeline.service_account()
    pipeline.env["K8S_AUTH_API_KEY"] = account["token"]
    pipeline.apply(tasks("1"))
    assert {write.user for write in pipeline.writes} == {f"system:serviceaccount:default:deployer-{namespace}"}
    assert changes(pipeline.plan(tasks("2"))) == {
        "Deployment/web": "change",
        "Till/a": "change",
        "Secret/login": "create",
    }
    assert "image" in pipeline.apply(tasks("3"), refused="PlanViolated") and not pipeline.writes
    pipeline.apply(tasks("2"))
    assert cluster.get(apps(new, "deployments", "web"))["metadata"]["labels"] == {"version": "2"}


DRAWN = """
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-drawn-{{ randAlpha 5 | lower }}
  annotations: {at: {{ now | quote }}}
data: {salt: {{ randAlpha 9 }}}
"""


@slow
@pytest.mark.parametrize("helm", [HELM_4, HELM_3])
def test_a_helm_release_with_hooks_and_random_values(pipeline, cluster, namespace, tmp_path, helm):
    chart = shutil.copytree(CASES / "charts/plain", tmp_path / "chart")
    shutil.copy(CASES / "charts/hooks/templates/all.yaml", chart / "templates/hooks.yaml")
    (chart / "templates/all.yaml").write_text((chart / "templates/all.yaml").read_text().partition("---")[2])
    (chart / "templates/drawn.yaml").write_text(DRAWN)
    rights = manifest("rbac.authorization.k8s.io/v1", "Role", "hook", rules=[rule("podtemplates", "update")])
    rights["metadata"]["annotations"] = {"helm.sh/hook": "pre-install,pre-upgrade"}
    (chart / "templates/role.yaml").write_text(json.dumps(rights))
    release = {"name": "shop", "namespace": namespace, "helm_binary": str(program("helm", helm))}

    def tasks(**values):
        given = {"replicas": 0, "note": "hook-password", **values}
        return [task("helm_release", chart=str(chart), values=given, wait=True, **release)]

    plan = pipeline.plan(tasks())
    assert {("Secret", "runs a hook"), ("ConfigMap", "has a name or values that differ in each run")} <= doubts(plan)
    assert "hook-password" not in json.dumps(plan) and f"Helm release {namespace}/shop" in pipeline.markdown
    assert all(one["checked"] for one in plan["changes"])
    account = {"connection": pipeline.service_account()}
    pipeline.apply(tasks(), **account)
    assert changes(pipeline.plan(tasks(port=81)))["Service/shop"] == "change"
    assert "port=82" in pipeline.apply(tasks(port=82), refused="PlanViolated") and not pipeline.writes
    pipeline.apply(tasks(port=81), **account)
    assert cluster.get(core(namespace, "services", "shop"))["spec"]["ports"][0]["port"] == 81
    removal = [task("helm_release", state="absent", **release)]
    assert "does not delete it" in pipeline.apply(removal, refused="PlanViolated") and not pipeline.writes
    pipeline.plan(removal)
    pipeline.apply(removal, **account)
    eventually(lambda: cluster.get(core(namespace, "services", "shop")) is None)


def test_keep_leaves_what_has_become_unused_since_the_plan(pipeline, cluster, namespace):
    def release(number):
        args = {"kind": "ConfigMap", "name": "web", "literals": {"a": str(number)}, "append_hash": True, "keep": 0}
        return [task("k8s_config", namespace=namespace, **args)]

    first = pipeline.run(release(1)).result["name"]
    template = {"spec": pod_spec(envFrom=[{"configMapRef": {"name": first}}])}
    cluster.post(core(namespace, "podtemplates"), manifest("v1", "PodTemplate", "old", template=template))
    pipeline.plan(release(2))
    cluster.kubectl("-n", namespace, "delete", "podtemplate", "old")
    assert pipeline.apply(release(2)).result["kept"] == [{"name": first, "msg": "the plan does not delete it"}]
    assert cluster.get(f"{core(namespace, 'configmaps')}/{first}")
    assert pipeline.run(release(2)).result["deleted"] == [first]
