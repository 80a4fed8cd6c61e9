"""k8s_exec on the real node, beside the peer."""

import pytest


@pytest.mark.peer
def test_output_is_kept_whole_and_the_first_container_is_taken(both_on_node, pods):
    command = r"""sh -c 'cat /tmp/who; printf "\r\n\377"; echo oh >&2'"""
    result = both_on_node.run("k8s_exec", {**pods["two"].args, "command": command}).ours
    assert (result["stdout"], result["stderr"], result["return_code"]) == ("I am a\n\r\n\ufffd", "oh\n", 0)


@pytest.mark.slow
def test_a_container_is_named_and_no_shell_runs(both_on, node, pods):
    args = {**pods["two"].args, "container": "b", "command": "cat /tmp/who '$HOME'"}
    result = both_on(node, shipped=True).fail("k8s_exec", args).ours
    assert (result["rc"], result["stdout"], result["changed"]) == (1, "I am b\n", True)
    assert "$HOME" in result["stderr"]


@pytest.mark.slow
@pytest.mark.parametrize("args", [{"pod": "none"}, {"pod": "pending"}, {"pod": "two", "container": "none"}], ids=str)
def test_a_command_that_cannot_start(both_on_node, pods, args):
    prefix = f"Failed to execute on pod {args['pod']} due to : "
    both_on_node.fail("k8s_exec", {**pods["two"].args, "command": "true", **args}, prefix=prefix, ignore=["reason"])


@pytest.mark.parametrize(
    ("command", "said"), [("nope", "no executable 'nope'"), ("a 'b", "No closing quotation"), ("", "a program")]
)
def test_a_bad_command_is_explained(both_on_node, pods, command, said):
    assert said in both_on_node.ours.fail("k8s_exec", {**pods["two"].args, "command": command})["msg"]


def test_check_mode_runs_nothing(both_on_node, pods):
    result = both_on_node.ours.run("k8s_exec", {**pods["gnu"].args, "command": "touch /tmp/checked"}, check=True)
    assert (result["changed"], result["rc"], result["stdout_lines"]) == (True, 0, [])
    assert "checked" not in pods["gnu"].sh("ls /tmp")


def test_the_right_to_exec_is_enough(both_on_node, node, pods):
    user = node.user([{"apiGroups": [""], "resources": ["pods/exec"], "verbs": ["get", "create"]}])
    args = {
        **pods["gnu"].args,
        "command": "echo hi",
        "api_key": user["token"],
        "host": node.url,
        "ca_cert": node.ca_file,
    }
    assert both_on_node.ours.run("k8s_exec", args)["stdout"] == "hi\n"
