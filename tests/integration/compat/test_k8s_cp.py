"""k8s_cp on the real node, beside the peer. Each side has a folder in the pod that is named after its namespace."""

import os

import pytest

slow = pytest.mark.slow
LISTING = r"""cd "$1"; find . -printf '%p %y %m %U:%G %l\n' | sort; find . -type f -print0 | sort -z | xargs -0r cat"""


@pytest.fixture
def pod(pods, both_on_node):
    both_on_node.each(lambda side: pods["gnu"].sh('mkdir -p "$1/there"', f"/tmp/{side.namespace}"))
    return pods["gnu"]


@pytest.fixture
def source(tmp_path):
    (tmp_path / "dir/sub").mkdir(parents=True)
    for name, mode in {"file": 0o770, "dir/a": 0o644, "dir/sub/b c": 0o600}.items():
        (tmp_path / name).write_text(name)
        (tmp_path / name).chmod(mode)
        os.chown(tmp_path / name, 4012, 4013)
    (tmp_path / "dir/link").symlink_to("a")
    return tmp_path


def held(both, pod):
    return both.same(both.each(lambda side: pod.sh(LISTING, f"/tmp/{side.namespace}"))).ours


@pytest.mark.parametrize(
    ("local", "remote", "options", "line"),
    [
        pytest.param("dir", "there", {}, "./there/dir/sub/b c f 600 4012:4013", marks=pytest.mark.peer),
        pytest.param("dir/", "there", {}, "./there/link l 777 0:0 a", marks=slow),
        pytest.param("dir", "new/", {}, "./new/a f 644 4012:4013", marks=slow),
        pytest.param("file", "x/y/z", {"state": "to_pod"}, "./x/y/z f 770 4012:4013", marks=slow),
        pytest.param("file", "there", {"no_preserve": True}, "./there/file f 750 0:0", marks=slow),
    ],
    ids=["into", "contents", "as", "parents", "no_preserve"],
)
@pytest.mark.slow
def test_a_copy_to_the_pod_lands_alike(both_on_node, pod, source, local, remote, options, line):
    args = {**pod.args, "local_path": f"{source}/{local}", "remote_path": f"/tmp/{{{{ ns }}}}/{remote}", **options}
    assert both_on_node.run("k8s_cp", args).ours["changed"]
    assert line in held(both_on_node, pod)


def test_content_is_written_and_fetched_but_not_in_check_mode(both_on_node, both_on, node, pod, tmp_path):
    both, args = both_on_node, {**pod.args, "remote_path": "/tmp/{{ ns }}/file"}
    both.run("k8s_cp", {**args, "content": "héllo"}, check=True)
    assert "./file" not in held(both, pod)
    both.run("k8s_cp", {**args, "content": "héllo"})
    assert "./file f 600" in held(both, pod)
    both.run("k8s_cp", {**args, "state": "from_pod", "local_path": f"{tmp_path}/{{{{ ns }}}}"})
    assert both.each(lambda side: (tmp_path / side.namespace).read_text()) == ("héllo", "héllo")


@slow
def test_a_directory_is_fetched(both_on, node, pods, tmp_path):
    """The peer cannot do this with its newest client. These are its places with version 33."""
    ours, pod = both_on(node, shipped=True).ours, pods["gnu"]
    pod.sh("mkdir -p /tmp/out/sub; echo b > /tmp/out/sub/b")
    for remote, local, lands in [("out", "", "out/sub/b"), ("out", "new", "new/sub/b"), ("out/", "", "sub/b")]:
        ours.run(
            "k8s_cp", {**pod.args, "state": "from_pod", "remote_path": f"/tmp/{remote}", "local_path": tmp_path / local}
        )
        assert (tmp_path / lands).read_text() == "b\n"


@slow
@pytest.mark.parametrize(
    ("args", "msg"),
    [
        ({"content": "x"}, "When content is specified, remote path should not be an existing directory"),
        ({"local_path": "/no/such"}, "/no/such does not exist in local filesystem"),
        ({"state": "from_pod", "local_path": "x", "remote_path": "/no"}, "/no does not exist in remote pod filesystem"),
        ({"content": "x", "pod": "two"}, "Pod contains more than 1 container, option 'container' should be set"),
        ({"content": "x", "container": "none"}, "Pod has no container none"),
        ({"content": "x", "pod": "two", "container": "init"}, "Pod container init is not started"),
        ({"content": "x", "pod": "pending", "container": "main"}, "Pod has no container main"),
    ],
    ids=str,
)
def test_failures(both_on_node, pods, args, msg):
    both_on_node.fail("k8s_cp", {**pods["gnu"].args, "remote_path": "/tmp", **args}, msg=msg)


def test_a_missing_pod(both):
    args = {"namespace": "{{ ns }}", "pod": "none", "remote_path": "/tmp", "content": "x"}
    both.fail("k8s_cp", args, prefix='Namespace={ns} Kind=Pod Name=none: Failed requested object: {"kind":"Status"')


def test_copy_timeout_limits_a_copy(both_on_node, pod):
    ours, args = both_on_node.ours, {**pod.args, "remote_path": "/tmp/{{ ns }}/file", "content": "x"}
    late = f"timed out after 0s sending the archive to Pod {pod.args['namespace']}/gnu"
    assert ours.fail("k8s_cp", {**args, "copy_timeout": 0})["msg"].endswith(f"into Pod: {late}")
    ours.run("k8s_cp", {**args, "copy_timeout": 300})
    assert pod.sh('cat "$1"', f"/tmp/{ours.namespace}/file") == "x"


def test_a_write_that_fails_fails_the_task(both_on_node, pods):
    result = both_on_node.ours.fail("k8s_cp", {**pods["gnu"].args, "remote_path": "/proc/new", "content": "x"})
    assert "/proc" in result["msg"]
