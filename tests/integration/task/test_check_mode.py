"""Check mode of a whole playbook, where the earlier tasks have made nothing."""

import pytest
import yaml

from tests.support.objects import apps, core, definition, deployment, manifest, pod_spec, rule

GOES_ON = "Check mode goes on"
TILL = {"kind": "Till", "api_version": "absent.example.org/v1"}
WEB = {"namespace": "absent", "name": "web"}
ROLE = """
- name: Namespace
  kubeapi.ops.k8s_apply:
    definition: {apiVersion: v1, kind: Namespace, metadata: {name: "{{ home }}"}}
- name: CRD
  kubeapi.ops.k8s_apply: {definition: "{{ crd }}"}
- name: Custom resource
  kubeapi.ops.k8s_apply:
    namespace: "{{ home }}"
    definition: {apiVersion: "{{ crd.spec.group }}/v1", kind: Till, metadata: {name: front}, spec: {open: true}}
- name: Secret
  kubeapi.ops.k8s_config: {kind: Secret, namespace: "{{ home }}", name: db, literals: {password: made-up-word}}
  register: db
  notify: Restart
- name: Deployment
  kubeapi.ops.k8s_apply: {namespace: "{{ home }}", definition: "{{ web }}", wait: true}
- name: Scale
  kubeapi.ops.k8s_scale: {kind: Deployment, namespace: "{{ home }}", name: web, replicas: 2}
  register: scaled
- name: Patch
  kubeapi.ops.swagger_k8s_patch_apps_v1_namespaced_deployment:
    namespace: "{{ home }}"
    name: web
    metadata: {labels: {secret: "{{ db.name }}", size: "x{{ scaled.replicas }}"}}
  register: patched
- name: Patch the custom resource
  kubeapi.ops.k8s_request:
    {verb: patch, kind: "tills.{{ crd.spec.group }}", namespace: "{{ home }}", name: front, spec: {floor: 2}}
- name: Status
  kubeapi.ops.k8s_rollout: {action: status, namespace: "{{ home }}", name: "{{ patched.result.metadata.name }}"}
- name: Wait
  kubeapi.ops.k8s_wait: {kind: "tills.{{ crd.spec.group }}", namespace: "{{ home }}", name: front, state: present}
- name: Info
  kubeapi.ops.k8s_info: {kind: "tills.{{ crd.spec.group }}", namespace: "{{ home }}"}
  register: tills
- name: Copy
  kubeapi.ops.k8s_cp:
    {namespace: "{{ home }}", workload: deploy/web, content: "{{ tills.resources | length }}", remote_path: /tills}
- name: Command
  kubeapi.ops.k8s_exec: {namespace: "{{ home }}", workload: deploy/web, command: "true"}
  register: ran
  changed_when: ran.rc != 0 or ran.stdout != ""
- name: Log
  kubeapi.ops.k8s_log: {namespace: "{{ home }}", workload: deploy/web}
  register: log
  failed_when: "'panic' in log.log"
"""


@pytest.mark.slow
def test_a_role_is_checked_on_an_empty_cluster_then_run_and_repeated(playbook, node, node_namespace, tmp_path):
    home, web = f"{node_namespace}-shop", deployment(image=node.image)
    web["spec"]["template"]["spec"]["terminationGracePeriodSeconds"] = 0
    restart = {"action": "restart", "namespace": home, "name": "web", "wait": True}
    handlers = [{"name": "Restart", "kubeapi.ops.k8s_rollout": restart}]
    for part, text in {"tasks": ROLE, "handlers": yaml.dump(handlers)}.items():
        (tmp_path / "roles/shop" / part).mkdir(parents=True)
        (tmp_path / "roles/shop" / part / "main.yml").write_text(text)
    variables = {"home": home, "crd": definition(f"{home}.example.org"), "web": web}

    def changes(*flags):
        with node.audit() as log:
            run = playbook([{"roles": ["shop"], "vars": {**variables, "kubeapi_connection": node.connection}}], *flags)
        assert run.rc == 0 and "made-up-word" not in run.output, run.output
        writes = [write for write in log.writes if write.user_agent.startswith("kubeapi")]
        return [result.task for result in run.results if result["changed"]], writes, run.output

    foreseen, writes, output = changes("--check", "--diff")
    assert not writes and "+  replicas: 2" in output and "+    size: x2" in output
    assert changes()[0] == foreseen and len(foreseen) == 10
    live = node.get(apps(home, "deployments", "web"))
    assert live["status"]["updatedReplicas"] == 2 and live["metadata"]["labels"] == {"secret": "db", "size": "x2"}
    assert node.get(f"/apis/{home}.example.org/v1/namespaces/{home}/tills/front")["spec"] == {"open": True, "floor": 2}
    again, writes, output = changes()
    assert not writes and [task for task in again if "Copy" not in task] == []  # The restart took the file.
    node.delete(f"/api/v1/namespaces/{home}")


def holds(result, wanted):
    if isinstance(wanted, dict) and wanted:
        return all(key in result and holds(result[key], value) for key, value in wanted.items())
    return result == wanted


NAMED = {"result": {"metadata": WEB}}
TAINT = {"key": "a", "value": "b", "effect": "NoSchedule"}
CASES = [
    ("swagger_k8s_read_core_v1_namespaced_service", WEB, False, {**NAMED, "reason": "NotFound", "status_code": 404}),
    ("swagger_k8s_read_core_v1_namespaced_pod_log", WEB, False, {"result": ""}),
    ("swagger_k8s_replace_core_v1_namespaced_config_map", {**WEB, "data": {"a": "b"}}, True, NAMED),
    ("swagger_k8s_replace_apps_v1_namespaced_deployment_scale", {**WEB, "spec": {"replicas": 2}}, True, NAMED),
    ("swagger_k8s_replace_apps_v1beta1_namespaced_deployment", {**WEB, "spec": {"paused": True}}, True, NAMED),
    ("swagger_k8s_patch_core_v1_namespaced_service", {**WEB, "body": [{"op": "remove", "path": "/a"}]}, True, NAMED),
    ("swagger_k8s_patch_core_v1_namespace", {"name": "absent", "metadata": {"labels": {"a": "b"}}}, True, {}),
    ("swagger_k8s_create_core_v1_namespaced_service_account_token", WEB, True, {"result": {"status": {"token": ""}}}),
    (
        "swagger_k8s_create_core_v1_namespaced_pod",
        {"namespace": "default", "name": "web", "spec": {**pod_spec(), "priorityClassName": "absent"}},
        True,
        {"result": {"spec": {"priorityClassName": "absent"}}},
    ),
    (
        "k8s_request",
        {"verb": "create", "body": manifest("absent.example.org/v1", "Till", "web", "absent")},
        True,
        NAMED,
    ),
    (
        "k8s_request",
        {"verb": "create", **TILL, "metadata": {"generateName": "web-"}},
        True,
        {"result": {"kind": "Till"}},
    ),
    ("k8s_request", {"verb": "patch", **TILL, **WEB, "subresource": "status", "status": {"a": 1}}, True, NAMED),
    ("k8s_request", {"verb": "read", "kind": "CronTab", **WEB}, False, NAMED),
    ("k8s_request", {"verb": "list", **TILL, "limit": 1}, False, {"resources": [], "continue": None}),
    ("k8s_request", {"verb": "delete", **TILL, **WEB}, False, {"result": {}}),
    ("k8s_request", {"path": "/apis/absent.example.org/v1/tills"}, False, {"result": {}}),
    ("k8s_info", {"kind": "VerticalPodAutoscaler", "api_version": "autoscaling.k8s.io/v1"}, False, {"resources": []}),
    (
        "k8s_scale",
        {"kind": "deploy", **WEB, "replicas": 3, "wait": True},
        True,
        {"replicas": 3, "previous_replicas": 0},
    ),
    ("k8s_scale", {**TILL, **WEB, "replicas": 3}, True, {"result": {"spec": {"replicas": 3}}}),
    ("k8s_rollout", {"action": "undo", **WEB}, True, NAMED),
    ("k8s_rollout", {"action": "status", **WEB}, False, {"ready": False}),
    ("k8s_rollout", {"action": "history", "kind": "sts", **WEB}, False, {"revisions": []}),
    ("k8s_cp", {"pod": "absent", "remote_path": "/a", "content": "b"}, True, {"paths": ["/a"], "pod": "absent"}),
    ("k8s_cp", {"label_selector": "a=b", "state": "from_pod", "remote_path": "/a", "local_path": "/b"}, True, {}),
    ("k8s_log", {"label_selector": "a=b", "until": "up"}, False, {"log_lines": [], "match": ""}),
    ("k8s_log", {**WEB, "all_containers": True}, False, {"log": "", "logs": {}, "pod": "web"}),
    ("k8s_taint", {"name": "absent", "taints": ["a=b:NoSchedule"]}, True, {"taints": [TAINT]}),
    ("k8s_drain", {"name": "absent"}, True, {"evicted": [], "ignored": []}),
]


@pytest.mark.parametrize(("module", "args", "changed", "keys"), CASES, ids=[case[0] for case in CASES])
def test_what_is_missing_is_a_warning_and_the_result_has_its_keys(ansible, module, args, changed, keys):
    result = ansible.run(module, args, check=True, diff=True)
    assert result["changed"] == changed and (not keys or holds(result, keys)) and GOES_ON in result["warnings"][-1]
    if "until" not in args:
        ansible.fail(module, args)


@pytest.mark.parametrize(
    ("module", "args", "changed"),
    [
        ("k8s_lock", {**WEB, "holder": "a"}, True),
        ("k8s_lock", {**WEB, "holder": "a", "state": "renewed"}, True),
        ("k8s_lock", {**WEB, "holder": "a", "state": "released"}, False),
        ("k8s_config", {**WEB, "kind": "Secret", "literals": {}}, True),
        ("k8s_wait", {**TILL, **WEB}, False),
    ],
)
def test_the_other_modules_go_on_too(ansible, module, args, changed):
    assert ansible.run(module, args, check=True)["changed"] == changed


def test_a_foreseen_patch_of_a_secret_shows_no_value(each_way):
    args = {**WEB, "stringdata": {"password": "made-up-word"}}
    result = each_way.run("swagger_k8s_patch_core_v1_namespaced_secret", args, check=True, diff=True)
    assert "password" in result["diff"]["after"] and GOES_ON in result["warnings"][-1]
    assert "made-up" not in str(result) and "bWFkZS11cC" not in str(result)


def test_a_file_that_a_skipped_command_would_write_is_foreseen(here, workload, tmp_path):
    where = {"namespace": workload().rolled_out().namespace, "workload": "deploy/web"}
    args = {**where, "state": "from_pod", "remote_path": "/dump", "local_path": str(tmp_path / "dump")}
    assert here.run("k8s_cp", args, check=True)["paths"] == [str(tmp_path / "dump")]


@pytest.mark.parametrize(
    ("module", "args", "said"),
    [
        ("k8s_info", {"kind": "Deploymnet"}, "did you mean Deployment"),
        ("k8s_info", {"kind": "Secrt"}, "did you mean Secret"),
        ("k8s_info", {"kind": "PodSecurityPolicy"}, "this release of Kubernetes"),
        ("k8s_info", {"kind": "Till", "api_version": "networking.k8s.io/v1"}, "no kind 'Till'"),
        ("k8s_info", {"kind": "Ingress", "api_version": "networking.k8s.oi/v1"}, "in networking.k8s.io/v1"),
        ("k8s_wait", {"kind": "deplyo", **WEB}, "did you mean Deployment"),
        ("k8s_scale", {"kind": "Deployment", "api_version": "v1", **WEB, "replicas": 1}, "Deployment in apps/v1"),
        ("k8s_request", {"verb": "read", "kind": "deployments.app", **WEB}, "Deployment in apps/v1"),
        ("k8s_request", {"verb": "patch", **TILL, **WEB}, "nothing to patch with"),
        ("k8s_request", {"path": "/apis/apps/v7"}, "Cannot get"),
        ("k8s_rollout", {"action": "restart", "kind": "Abacus", **WEB}, "no kind 'Abacus'"),
        ("k8s_cp", {"pod": "absent", "remote_path": "/a", "local_path": "/absent"}, "no file or directory"),
        ("swagger_k8s_list_policy_v1beta1_pod_security_policy", {}, "removed"),
    ],
)
def test_what_no_earlier_task_could_mend_still_fails(ansible, module, args, said):
    assert said in ansible.fail(module, args, check=True)["msg"]


def test_a_missing_right_still_fails(ansible, cluster, namespace):
    user = cluster.user([rule("pods", "get")], namespace)
    args = {"kind": "Deployment", "namespace": namespace, "name": "web", "replicas": 1}
    assert ansible.on(user).fail("k8s_scale", args, check=True)["reason"] == "Forbidden"


def test_a_dry_run_in_a_real_play_still_needs_its_object(ansible, cluster, namespace):
    args = {"namespace": namespace, "name": "web", "data": {"a": "b"}, "dry_run": "All"}
    assert ansible.fail("swagger_k8s_patch_core_v1_namespaced_config_map", args)["reason"] == "NotFound"
    assert cluster.get(core(namespace, "configmaps", "web")) is None
