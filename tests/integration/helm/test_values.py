"""Templates of values, and values that are not ready for a cluster."""

import json

from tests.support.objects import config_map, core

CIPHERTEXT = "ENC[AES256_GCM,data:c2VjcmV0,iv:aXY=,tag:dGFn,type:str]"
ENCRYPTED = {"password": CIPHERTEXT, "sops": {"mac": CIPHERTEXT, "version": "3.9.0"}}
SHOWS_VALUES = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {{ toJson .Values }} }"


def test_templates_override_files_and_values_override_both(site4, each_way):
    site4.driver = each_way
    own_braces = {"path": site4.write("b.j2", 'b: "<< who >>-{{ .Release }}"'), "variable_start_string": "<<"}
    result = site4.run(
        site4.chart("shows", SHOWS_VALUES),
        module="helm_template",
        values_files=[site4.write("values.yaml", dict.fromkeys("abcd", "file"))],
        values_templates=[
            site4.write("a.j2", "{b: a, c: {{ who }}, d: a}"),
            {**own_braces, "variable_end_string": ">>"},
        ],
        values={"d": "inline"},
        keywords={"vars": {"who": "me"}},
    )
    assert result["resources"][0]["data"] == {"a": "file", "b": "me-{{ .Release }}", "c": "me", "d": "inline"}


def test_neither_ciphertext_nor_jinja_becomes_a_value(site4):
    encrypted, template = (
        site4.write("secrets.yaml", ENCRYPTED),
        site4.write("values.yaml.j2", 'password: "{{ word }}"'),
    )
    site4.write(f"{site4.chart('own')}/values.yaml", f"password: {CIPHERTEXT}\nsops: {{}}")
    cases = [
        ("community.sops", {"values_files": [encrypted]}),
        ("community.sops", {"values_templates": [encrypted]}),
        ("community.sops", {"values": {"users": [{"password": CIPHERTEXT}]}}),
        ("community.sops", {"chart": "own"}),
        ("option values_templates", {"values_files": [template]}),
        ("'word' is undefined", {"values_templates": [template]}),
    ]
    for said, args in cases:
        assert said in site4.fail(**{"chart": "plain", **args})["msg"]
    assert site4.statuses() == []


def test_an_encrypted_manifest_is_refused_unless_it_is_deleted_or_for_an_operator(site4, ansible, cluster, namespace):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "stringData": {"a": CIPHERTEXT}}
    path = site4.write("secret.yaml", secret)
    created = ansible.fail("swagger_k8s_create_core_v1_namespaced_secret", {"namespace": namespace, "body": path})
    assert "SOPS has encrypted" in created["msg"]
    for source in ({"src": path}, {"template": path}, {"definition": [secret]}, {"definition": json.dumps(secret)}):
        for module in ("k8s_apply", "k8s_job"):
            assert "SOPS" in ansible.fail(module, {"namespace": namespace, **source})["msg"]
    assert cluster.get(core(namespace, "secrets", "a")) is None
    assert not ansible.run("k8s_apply", {"namespace": namespace, "src": path, "state": "absent"})["changed"]
    whole_file = {**config_map("a"), "data": {"secrets.json": json.dumps(ENCRYPTED)}}
    for_operator = {"apiVersion": "isindir.github.com/v1alpha3", "kind": "SopsSecret", "metadata": {"name": "a"}}
    definition = [whole_file, {**for_operator, "spec": ENCRYPTED}]
    assert ansible.run("k8s_apply", {"namespace": namespace, "definition": definition}, check=True)["changed"]
