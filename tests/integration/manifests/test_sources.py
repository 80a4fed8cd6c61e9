"""Where k8s_apply reads manifests from."""

import functools
import json
import os
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

from sandbox.programs import program
from sandbox.versions import HELM_3
from tests.support import CASES
from tests.support.objects import actions, config_map, core


def write(path, *objects):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n---\n".join(map(json.dumps, objects)))
    return str(path)


@pytest.mark.parametrize("remote_src", [False, True])
def test_a_folder_gives_its_manifests_and_on_request_its_subfolders(each_way, namespace, tmp_path, remote_src):
    for name in ("app/a.yaml", "app/b.json", "app/notes.txt", "app/.hidden.yaml", "app/sub/c.yml", "with, comma.yaml"):
        write(tmp_path / name, config_map(name.split("/")[-1].strip(".")[0]))
    args = {
        "namespace": namespace,
        "src": [str(tmp_path / "app"), str(tmp_path / "with, comma.yaml")],
        "remote_src": remote_src,
    }
    assert [entry["name"] for entry in each_way.run("k8s_apply", args)["objects"]] == ["a", "b", "w"]
    assert actions(each_way.run("k8s_apply", {**args, "recursive": True}))["ConfigMap/c"] == "created"


def test_lists_anchors_and_braces_are_read_as_kubectl_reads_them(each_way, cluster, namespace):
    each_way.run("k8s_apply", {"namespace": namespace, "src": str(CASES / "yaml-empty-docs-list-anchors-braces.yaml")})
    alert = {"alert": "{{ $labels.node }} is down"}
    assert cluster.get(core(namespace, "configmaps", "list-a"))["data"] == alert
    assert cluster.get(core(namespace, "configmaps", "list-b"))["data"] == {**alert, "extra": "1"}


def test_scalars_are_stored_as_kubectl_stores_them(ansible, cluster, namespace):
    sources = [str(CASES / f"{name}.yaml") for name in ("crd-bag", "yaml-scalars-kubectl-reads-differently")]
    ansible.run("k8s_apply", {"namespace": namespace, "src": sources})
    theirs = cluster.kubectl(
        "apply", "--server-side", "--dry-run=server", "-n", "default", "-o", "json", "-f", sources[1]
    )
    ours = cluster.get(f"/apis/lab.example.org/v1/namespaces/{namespace}/bags/scalars")["spec"]
    assert ours == json.loads(theirs)["spec"] and (ours["newOctal"], ours["clock"], ours["letterY"]) == (
        420,
        "12:30",
        True,
    )


def test_a_template_sees_the_task_s_variables_and_its_neighbours(each_way, cluster, namespace, tmp_path):
    (tmp_path / "data.j2").write_text("data: {colour: '{{ colour }}', path: 'a\\b'}\n")
    (tmp_path / "web.j2").write_text("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\n{% include 'data.j2' %}")
    args = {"namespace": namespace, "template": str(tmp_path / "web.j2")}
    assert "'colour' is undefined" in each_way.fail("k8s_apply", args)["msg"]
    each_way.run("k8s_apply", args, vars={"colour": "{{ shade }}", "shade": "blue"})
    assert cluster.get(core(namespace, "configmaps", "web"))["data"] == {"colour": "blue", "path": "a\\b"}


def test_a_vaulted_file_is_decrypted(playbook, command, cluster, namespace, tmp_path):
    write(tmp_path / "files" / "app" / "web.yaml", config_map("web", namespace))
    (tmp_path / "password").write_text("made-up")
    command("ansible-vault", "encrypt", "--vault-password-file=password", "files/app/web.yaml")
    plays = [{"tasks": [{"kubeapi.ops.k8s_apply": {"src": "app", **cluster.connection}}]}]
    assert "cannot be decrypted" in playbook(plays).result["msg"]
    assert playbook(plays, "--vault-password-file=password").rc == 0 and cluster.get(
        core(namespace, "configmaps", "web")
    )


@pytest.mark.parametrize("tool", ["kustomize", "kubectl"])
def test_a_kustomization_is_built_by_either_program(ansible, cluster, namespace, tmp_path, tool):
    write(tmp_path / "app" / "web.yaml", config_map("web"))
    write(tmp_path / "app" / "kustomization.yaml", {"resources": ["web.yaml"], "namePrefix": "live-"})
    os.symlink(program(tool), tmp_path / tool)
    args = {"namespace": namespace, "kustomize": str(tmp_path / "app")}
    ansible.run("k8s_apply", args, environment={"PATH": str(tmp_path)})
    assert cluster.get(core(namespace, "configmaps", "live-web"))
    assert "needs the program" in ansible.fail("k8s_apply", args, environment={"PATH": str(tmp_path / "app")})["msg"]


def test_a_url_is_fetched_without_any_credential(ansible, cluster, namespace, tmp_path):
    seen = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *args):
            seen.append(dict(self.headers))

    write(tmp_path / "app" / "index.html", config_map("web"))
    (tmp_path / ".netrc").write_text("default login someone password made-up")
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        ansible.run("k8s_apply", {"namespace": namespace, "src": f"{url}/app"}, environment={"HOME": str(tmp_path)})
        missing = ansible.fail("k8s_apply", {"src": f"{url}/missing.yaml?signature=made-up"})
        server.shutdown()
    assert cluster.get(core(namespace, "configmaps", "web"))
    assert len(seen) == 3 and not any("Authorization" in headers for headers in seen)
    assert missing["msg"] == f"src: cannot fetch {url}/missing.yaml: the server answered 404."


def test_a_syntax_error_names_its_file_and_line_and_nothing_is_written(ansible, cluster, namespace, tmp_path):
    write(tmp_path / "app" / "a.yaml", config_map("a"))
    (tmp_path / "app" / "b.yaml").write_text("kind: ConfigMap\ndata: {a: [}\n")
    message = ansible.fail("k8s_apply", {"namespace": namespace, "src": str(tmp_path / "app")})["msg"]
    assert "b.yaml" in message and "line 2" in message and cluster.get(core(namespace, "configmaps", "a")) is None


def names(result):
    return [entry["name"] for entry in result["objects"]]


@pytest.mark.parametrize(
    ("pattern", "wanted"),
    [
        ("app/*.yaml", ["a", "literal"]),
        ("app/[a].yaml", ["literal"]),
        ("app/[ab].*", ["a", "b"]),
        ("app/**/*.yaml", ["a", "literal", "c", "d"]),
        ("*/su?", ["c"]),
        ("app/.*.yaml", ["hidden"]),
    ],
)
def test_a_glob_gives_what_it_matches_unless_a_file_has_its_name(ansible, namespace, tmp_path, pattern, wanted):
    files = {"a.yaml": "a", "b.json": "b", "[a].yaml": "literal", ".h.yaml": "hidden", "sub/c.yaml": "c"}
    for path, name in {**files, "sub/deep/d.yaml": "d"}.items():
        write(tmp_path / "app" / path, config_map(name))
    result = ansible.run("k8s_apply", {"namespace": namespace, "src": f"{tmp_path}/{pattern}"})
    assert sorted(names(result)) == sorted(wanted)


@pytest.mark.parametrize("remote_src", [False, True])
def test_a_glob_without_a_match_fails_and_prunes_nothing(each_way, cluster, namespace, tmp_path, remote_src):
    sources = [write(tmp_path / "a.yaml", config_map("a")), f"{tmp_path}/more/*.yaml"]
    write(tmp_path / "more" / "b.yaml", config_map("b"))
    args = {"namespace": namespace, "src": sources, "prune": "app", "remote_src": remote_src}
    each_way.run("k8s_apply", args)
    (tmp_path / "more" / "b.yaml").rename(tmp_path / "more" / "b.yml")
    assert "no file matches" in each_way.fail("k8s_apply", args)["msg"]
    assert cluster.get(core(namespace, "configmaps", "b"))


def test_a_role_s_globs_and_template_folders_are_found(playbook, cluster, namespace, tmp_path):
    role = tmp_path / "roles" / "shop[1]"
    write(role / "files" / "a.yaml", config_map("a"))
    write(role / "files" / "app" / "b.yaml", config_map("b"))
    write(role / "templates" / "app" / "c.yaml.j2", config_map("c", note="{{ ansible_managed }}"))
    write(role / "templates" / "app" / "deep" / "d.j2", config_map("d", note="{% include '_part.j2' %}"))
    (role / "templates" / "app" / "deep" / "_part.j2").write_text("{{ template_path | basename }}")
    (role / "templates" / "app" / "README.md").write_text("{{ no")
    args = {"src": ["*.yaml", "app/*"], "template": "app", "recursive": True, "namespace": namespace}
    write(role / "tasks" / "main.yml", [{"kubeapi.ops.k8s_apply": args}])
    run = playbook([{"roles": [role.name], "vars": {"kubeapi_connection": cluster.connection}}])
    assert names(run.result) == ["a", "b", "c", "d"] and "DEPRECATION" not in run.output
    notes = [cluster.get(core(namespace, "configmaps", name))["data"]["note"] for name in "cd"]
    assert notes == ["Ansible managed", "d.j2"]


def test_a_template_is_rendered_as_the_template_module_renders_it(each_way, ansible, cluster, namespace, tmp_path):
    head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: NAME}\ndata:\n  text: |\n    "
    body = "{{ $labels.node }} [[ colour ]] [[ ansible_managed ]][# no #]\n"
    body += "    [% if true %]\n    {% yes %}\n    [% endif %]\n"
    (tmp_path / "a.j2").write_text(head.replace("NAME", "a") + body)
    (tmp_path / "b.j2").write_text(head.replace("NAME", "b") + "<< colour ]] [[ colour ]]\n")
    syntax = {"lstrip_blocks": True, "trim_blocks": False}
    for part, (start, end) in {"variable": ("[[", "]]"), "block": ("[%", "%]"), "comment": ("[#", "#]")}.items():
        syntax.update({f"{part}_start_string": start, f"{part}_end_string": end})
    variables = {"colour": "{{ shade }}", "shade": "blue"}
    templates = [str(tmp_path / "a.j2"), {"path": str(tmp_path / "b.j2"), "variable_start_string": "<<"}]
    each_way.run("k8s_apply", {"namespace": namespace, "template": templates, **syntax}, vars=variables)
    ansible.run("ansible.builtin.template", {"src": templates[0], "dest": tmp_path / "a", **syntax}, vars=variables)
    a, b = (cluster.get(core(namespace, "configmaps", name))["data"] for name in "ab")
    assert a == yaml.safe_load((tmp_path / "a").read_text())["data"] and b == {"text": "blue [[ colour ]]\n"}


@pytest.mark.parametrize(
    ("files", "args", "said"),
    [
        ({"kustomization.yaml": "resources: [a.yaml]", "a.yaml": "- op: add"}, {"src": ""}, "in the option kustomize"),
        ({"Kustomization": "resources: [../a]"}, {"src": ""}, "in the option kustomize"),
        ({"a.yaml.j2": "a: {{ b }}"}, {"src": ""}, "in the option template"),
        ({"a.yaml.j2": "a: {{ b }}"}, {"src": "a.yaml.j2"}, "in the option template"),
        ({"a.txt": ""}, {"template": ""}, "holds no .j2"),
        ({"a.j2": ""}, {"template": "a.j2", "block_start_string": "<", "comment_start_string": "<"}, "must differ"),
        ({"a.j2": ""}, {"template": "a.j2", "remote_src": True}, "cannot go with remote_src"),
    ],
)
def test_a_source_in_the_wrong_option_is_pointed_to_the_right_one(ansible, tmp_path, files, args, said):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    args = {name: str(tmp_path / value) if name in ("src", "template") else value for name, value in args.items()}
    assert said in ansible.fail("k8s_apply", args)["msg"]


def test_a_manifest_may_be_named_like_a_kustomization(ansible, namespace, tmp_path):
    write(tmp_path / "kustomization.yaml", config_map("a"))
    assert names(ansible.run("k8s_apply", {"namespace": namespace, "src": str(tmp_path)})) == ["a"]


def test_kustomize_takes_its_flags_for_charts_and_for_files_outside(ansible, cluster, namespace, tmp_path):
    write(tmp_path / "beyond.yaml", config_map("outside"))
    write(tmp_path / "app/charts/web/Chart.yaml", {"apiVersion": "v2", "name": "web", "version": "1.0.0"})
    write(tmp_path / "app/charts/web/templates/all.yaml", config_map("{{ .Release.Name }}"))
    write(tmp_path / "app/charts/web/values.yaml", {})
    parts = {"resources": ["../beyond.yaml"], "helmCharts": [{"name": "web", "releaseName": "charted"}]}
    write(tmp_path / "app/kustomization.yaml", parts)
    for tool in (program("kustomize"), program("helm", HELM_3)):
        os.symlink(tool, tmp_path / tool.name)
    args, path = {"namespace": namespace, "kustomize": str(tmp_path / "app")}, {"PATH": str(tmp_path)}
    flags = {"enable_helm": True, "load_restrictor": "LoadRestrictionsNone"}
    for name, value in flags.items():
        said = ansible.fail("k8s_apply", {**args, name: value}, environment=path)["msg"]
        assert [one for one in flags if f"Set {one}" in said] == [one for one in flags if one != name]
    assert sorted(names(ansible.run("k8s_apply", {**args, **flags}, environment=path))) == ["charted", "outside"]
    together = {**args, "kustomize": {"path": args["kustomize"], **flags}}
    assert not ansible.run("k8s_apply", together, environment=path)["changed"]
