"""override_namespace. Restoring whole exports is tested with k8s_export."""

from tests.support import eventually
from tests.support.objects import actions, config_map, core, manifest

RBAC = "rbac.authorization.k8s.io"


def subjects(namespace):
    return [
        {"kind": "ServiceAccount", "name": "web", "namespace": namespace},
        {"kind": "User", "apiGroup": RBAC, "name": f"system:serviceaccount:{namespace}:web"},
        {"kind": "Group", "apiGroup": RBAC, "name": f"system:serviceaccounts:{namespace}"},
        {"kind": "ServiceAccount", "name": "prometheus", "namespace": "monitoring"},
        {"kind": "Group", "apiGroup": RBAC, "name": "system:serviceaccounts"},
        {"kind": "Group", "apiGroup": RBAC, "name": "system:serviceaccounts:old-too"},
        {"kind": "User", "apiGroup": RBAC, "name": "old"},
    ]


def binding(kind, name, namespace):
    role = {"apiGroup": RBAC, "kind": "ClusterRole", "name": "view"}
    return manifest(f"{RBAC}/v1", kind, name, namespace, roleRef=role, subjects=subjects("old"))


def test_objects_move_and_so_do_the_subjects_that_named_their_namespace(converge, cluster, namespace):
    # The namespace of a cluster-wide object means nothing, so it is no old one.
    bindings = binding("RoleBinding", "web", "old"), binding("ClusterRoleBinding", "web", "monitoring")
    result = converge(*bindings, config_map("a", "other"), config_map("b"), override_namespace=True)
    assert [entry["namespace"] for entry in result["objects"]] == [namespace, None, namespace, namespace]
    assert cluster.get(core(namespace, "configmaps", "a")) and not result["warnings"]
    for path in (f"namespaces/{namespace}/rolebindings/web", f"clusterrolebindings/web:{namespace}"):
        assert cluster.get(f"/apis/{RBAC}/v1/{path}")["subjects"] == subjects(namespace)


def test_deleting_a_copy_leaves_the_original_and_its_namespace(apply, cluster, namespace):
    objects, copy = (manifest("v1", "Namespace", namespace), config_map("a", namespace)), f"{namespace}-copy"
    apply(*objects)
    result = apply(*objects, namespace=copy, override_namespace=True)
    assert actions(result) == {f"Namespace/{copy}": "created", "ConfigMap/a": "created"}
    apply(*objects, namespace=copy, override_namespace=True, state="absent")
    assert not cluster.get(core(copy, "configmaps", "a")) and cluster.get(core(namespace, "configmaps", "a"))
    assert cluster.get(f"/api/v1/namespaces/{namespace}")["status"]["phase"] == "Active"


def test_a_copy_takes_no_rights_from_the_original_or_from_another_copy(apply, cluster, namespace):
    rights = {**binding("ClusterRoleBinding", namespace, None), "subjects": subjects(namespace)[:1]}
    rights["roleRef"]["name"] = "cluster-admin"
    objects = manifest("v1", "ServiceAccount", "web", namespace), rights
    homes = [namespace, cluster.new_namespace(), cluster.new_namespace()]

    def allowed():
        def may(home):
            spec = {"user": f"system:serviceaccount:{home}:web", "resourceAttributes": {"verb": "get"}}
            return cluster.post("/apis/authorization.k8s.io/v1/subjectaccessreviews", {"spec": spec})["status"]

        return [may(home)["allowed"] for home in homes]

    for home in homes:
        apply(*objects, namespace=home, override_namespace=True)
    eventually(lambda: allowed() == [True, True, True])
    assert cluster.get(f"/apis/{RBAC}/v1/clusterrolebindings/{namespace}")["subjects"] == rights["subjects"]
    apply(*objects, namespace=homes[1], override_namespace=True, state="absent")
    eventually(lambda: allowed() == [True, False, True])


def test_objects_that_would_become_one_are_refused(apply):
    result = apply(config_map("a", "one", v="1"), config_map("a", "two", v="2"), override_namespace=True, fails=True)
    assert "is given twice" in result["msg"] and not result["changed"]


def test_the_namespace_must_be_named(apply):
    assert "needs namespace" in apply(config_map("a"), namespace=None, override_namespace=True, fails=True)["msg"]
