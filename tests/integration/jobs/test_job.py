"""k8s_job, on the real node."""

import json

import pytest

from tests.support import eventually, faults
from tests.support.objects import config_map, core, manifest, rule
from tests.support.pods import SLEEP, container
from tests.support.workloads import added_lines

GATED = "echo begun; until test -e /tmp/go; do sleep 0.1; done; echo ended"
QUEUED = {"kueue.x-k8s.io/queue-name": "batch"}
slow = pytest.mark.slow


class Jobs:
    """The Job `migrate`, as kubectl and the server see it."""

    def __init__(self, node, namespace):
        self.node, self.namespace = node, namespace
        self.path = f"/apis/batch/v1/namespaces/{namespace}/jobs"

    def manifest(self, script="echo done", pod=None, **spec):
        containers = [container(self.node, script=script)]
        pod = {"restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "containers": containers, **(pod or {})}
        return manifest("batch/v1", "Job", "migrate", spec={"backoffLimit": 0, "template": {"spec": pod}, **spec})

    def args(self, *script, **spec):
        return {"namespace": self.namespace, "definition": self.manifest(*script, **spec)}

    def create(self, obj):
        self.node.kubectl("create", "-n", self.namespace, "-f", "-", stdin=json.dumps(obj))

    def cron_job(self, script, **spec):
        template = {"metadata": {"labels": {"app": "report"}}, "spec": self.manifest(script)["spec"]}
        spec = {"schedule": "0 0 1 1 *", "suspend": True, "jobTemplate": template, **spec}
        self.create(manifest("batch/v1", "CronJob", "report", spec=spec))

    def get(self, name="migrate"):
        return self.node.get(f"{self.path}/{name}")

    def uid(self):
        return self.get()["metadata"]["uid"]

    def pods(self, **query):
        return self.node.get(core(self.namespace, "pods"), **query)["items"]

    def running(self):
        return eventually(lambda: self.pods(fieldSelector="status.phase=Running"))[0]["metadata"]["name"]

    def let_end(self):
        self.node.kubectl("exec", "-n", self.namespace, self.running(), "--", "touch", "/tmp/go", check=False)


@pytest.fixture
def jobs(node, node_namespace):
    return Jobs(node, node_namespace)


def ours(log):
    return [write for write in log.writes if write.user_agent.startswith("kubeapi")]


def summary(result):
    return result["action"], result["changed"], result["rc"], result["log"]


@pytest.mark.parametrize("way", ["ansible", pytest.param("shipped", marks=slow)])
def test_a_job_runs_once_and_a_repeat_gives_its_result(request, way, node, jobs):
    driver, args = request.getfixturevalue(way).on(node), jobs.args("echo one; echo two")
    with node.audit() as log:
        foreseen = driver.run("k8s_job", args, check=True, diff=True)
    assert summary(foreseen) == ("started", True, 0, "") and not ours(log)
    assert "- echo one; echo two" in added_lines(foreseen["diff"])
    result = driver.run("k8s_job", args)
    assert summary(result) == ("started", True, 0, "one\ntwo\n") and result["log_lines"] == ["one", "two"]
    assert jobs.get()["status"]["succeeded"] == 1 and result["pod"] == jobs.pods()[0]["metadata"]["name"]
    with node.audit() as log:
        assert summary(driver.run("k8s_job", args)) == ("found", False, 0, "one\ntwo\n")
        assert summary(driver.run("k8s_job", {**args, "tail_lines": 1}, check=True)) == ("found", False, 0, "two\n")
    assert not ours(log)


def test_a_job_fails_as_a_command_does_and_runs_again_unless_rerun_is_never(here, jobs):
    args = jobs.args("echo no such table >&2; exit 3")
    result, first = here.fail("k8s_job", args), jobs.uid()
    assert summary(result) == ("started", True, 3, "no such table\n") and "exit code 3" in result["msg"]
    for check in (False, True):
        result = here.fail("k8s_job", {**args, "rerun": "never"}, check=check)
        assert summary(result) == ("found", False, 3, "no such table\n") and jobs.uid() == first
    result = here.run("k8s_job", args, register="job", failed_when="job.rc not in [0, 3]")
    assert result["changed"] and jobs.uid() != first


def test_a_changed_definition_runs_again_and_so_does_any_with_rerun_always(here, jobs, tmp_path):
    (tmp_path / "job.json").write_text(json.dumps(jobs.manifest("echo v1")))
    (tmp_path / "job.j2").write_text(json.dumps(jobs.manifest("echo {{ version }}")))
    here.run("k8s_job", {"namespace": jobs.namespace, "src": str(tmp_path / "job.json")})
    args, first = {"namespace": jobs.namespace, "template": str(tmp_path / "job.j2"), "rerun": "never"}, jobs.uid()
    assert not here.run("k8s_job", args, vars={"version": "v1"})["changed"]

    foreseen = here.run("k8s_job", args, vars={"version": "v2"}, check=True, diff=True)
    assert foreseen["changed"] and jobs.uid() == first
    result, second = here.run("k8s_job", args, vars={"version": "v2"}, diff=True), jobs.uid()
    assert summary(result) == ("started", True, 0, "v2\n") and result["diff"] == foreseen["diff"]
    assert {line for line in added_lines(result["diff"]) if "digest" not in line} == {"- echo v2"}

    assert here.run("k8s_job", {**args, "rerun": "always"}, vars={"version": "v2"})["changed"]
    assert jobs.uid() != second and eventually(lambda: len(jobs.pods()) == 1)

    third, bad = jobs.uid(), jobs.args(pod={"restartPolicy": "Always"})
    for check in (True, False):
        assert here.fail("k8s_job", bad, check=check)["reason"] == "Invalid" and jobs.uid() == third


@slow
def test_tasks_that_overlap_share_one_run_and_all_get_its_log(here, node, jobs):
    args = {**jobs.args(GATED, ttlSecondsAfterFinished=0), "rerun": "always"}
    tasks = [here.start("k8s_job", args) for _ in range(2)]
    eventually(lambda: jobs.get() and jobs.get()["metadata"]["annotations"]["kubeapi.ops/job-ttl"] == "60")
    assert summary(here.run("k8s_job", args, check=True)) == ("joined", False, 0, "")
    jobs.let_end()
    results = sorted(summary(task.result()) for task in tasks)
    assert results == [("joined", False, 0, "begun\nended\n"), ("started", True, 0, "begun\nended\n")]
    assert len(jobs.pods()) == 1 and jobs.get()["spec"]["ttlSecondsAfterFinished"] == 60


def test_a_job_outlasts_a_timeout_and_a_changed_one_waits_for_its_end(here, jobs):
    jobs.create(jobs.manifest(GATED))
    jobs.running()
    first = jobs.uid()
    result = here.fail("k8s_job", {**jobs.args(GATED), "wait_timeout": 1})
    assert summary(result) == ("joined", False, -1, "begun\n") and result["reason"] == "Timeout"
    result = here.fail("k8s_job", {**jobs.args("echo new"), "wait_timeout": 1})
    assert "earlier run" in result["msg"] and not result["changed"] and jobs.uid() == first
    waiting = here.start("k8s_job", jobs.args("echo new"))
    jobs.let_end()
    assert summary(waiting.result()) == ("started", True, 0, "new\n")


@slow
def test_the_log_outlives_a_time_to_live_of_zero_which_still_holds(here, jobs):
    result = here.fail("k8s_job", jobs.args("seq 3; exit 2", ttlSecondsAfterFinished=0))
    assert summary(result) == ("started", True, 2, "1\n2\n3\n") and not result["warnings"]
    eventually(lambda: not jobs.get() and not jobs.pods(), timeout=30)


@slow
def test_the_log_of_kubectl_s_job_outlives_its_time_to_live_too(here, jobs):
    jobs.create(jobs.manifest(GATED, ttlSecondsAfterFinished=0))
    joining = here.start("k8s_job", jobs.args(GATED, ttlSecondsAfterFinished=0))
    eventually(lambda: jobs.get()["spec"]["ttlSecondsAfterFinished"])
    jobs.let_end()
    assert summary(joining.result()) == ("joined", False, 0, "begun\nended\n")


@slow
def test_the_log_outlives_the_pods_that_a_failed_job_deletes(here, jobs):
    result = here.fail("k8s_job", jobs.args("echo crashed; exit 4", pod={"restartPolicy": "OnFailure"}, backoffLimit=1))
    assert summary(result) == ("started", True, 4, "crashed\n") and "BackoffLimitExceeded" in result["msg"]
    args = jobs.args("echo begun; echo stuck; exec sleep 999", activeDeadlineSeconds=8)
    result = here.fail("k8s_job", {**args, "tail_lines": 1})
    assert summary(result) == ("started", True, 137, "stuck\n") and "DeadlineExceeded" in result["msg"]


@slow
def test_the_container_that_failed_gives_rc_and_log(here, node, jobs):
    sidecar = container(node, "proxy", f"echo proxying; {SLEEP}", restartPolicy="Always")
    both = [container(node, "fine", "echo fine"), container(node, "broken", "echo broken; exit 5")]
    args = jobs.args(pod={"initContainers": [sidecar], "containers": both})
    result = here.fail("k8s_job", args)
    assert (result["container"], result["rc"], result["log"]) == ("broken", 5, "broken\n")
    result = here.fail("k8s_job", {**args, "rerun": "never", "container": "fine"})
    assert (result["rc"], result["log"], len(result["pods"])) == (5, "fine\n", 3)
    result = here.fail("k8s_job", jobs.args(pod={"initContainers": [container(node, "init", "echo early; exit 6")]}))
    assert (result["container"], result["rc"], result["log"]) == ("init", 6, "early\n")


@slow
def test_a_job_that_succeeds_in_the_end_gives_the_log_of_that_pod(here, node, jobs):
    index = {"completionMode": "Indexed", "completions": 2, "parallelism": 2}
    script = "echo index $JOB_COMPLETION_INDEX; test $JOB_COMPLETION_INDEX = 0 && sleep 2"
    policy = {"rules": [{"succeededIndexes": "0"}]}
    result = here.run("k8s_job", jobs.args(script, **index, backoffLimit=5, successPolicy=policy))
    assert summary(result) == ("started", True, 0, "index 0\n") and result["pods"][0]["exit_code"] == 1


def test_a_cron_job_runs_now_whatever_its_history_keeps(here, node, jobs):
    jobs.cron_job("echo reported", successfulJobsHistoryLimit=0)
    args = {"namespace": jobs.namespace, "from_cronjob": "report"}
    assert summary(here.run("k8s_job", args)) == ("started", True, 0, "reported\n")
    assert jobs.get("report-manual")["metadata"]["labels"] == {"app": "report"}
    assert summary(here.run("k8s_job", args)) == ("found", False, 0, "reported\n")
    node.kubectl("delete", "cronjob/report", "-n", jobs.namespace)
    eventually(lambda: not jobs.get("report-manual"))


@slow
def test_a_cron_job_that_forbids_it_does_not_run_beside_its_scheduled_run(here, node, jobs):
    jobs.cron_job(GATED, concurrencyPolicy="Forbid")
    node.kubectl("create", "job", "scheduled", "--from=cronjob/report", "-n", jobs.namespace)
    active = {"name": "scheduled", "namespace": jobs.namespace, "uid": jobs.get("scheduled")["metadata"]["uid"]}
    node.patch(f"/apis/batch/v1/namespaces/{jobs.namespace}/cronjobs/report/status", {"status": {"active": [active]}})
    result = here.fail(
        "k8s_job", {"namespace": jobs.namespace, "from_cronjob": "report", "name": "now", "wait_timeout": 1}
    )
    assert "/scheduled" in result["msg"] and not jobs.get("now")


@slow
def test_a_job_that_cannot_start_or_is_deleted_says_so(here, node, jobs):
    args = jobs.args(pod={"nodeSelector": {"no": "where"}}, ttlSecondsAfterFinished=0)
    assert "Unschedulable" in here.fail("k8s_job", {**args, "wait_timeout": 3})["msg"]
    joining = here.start("k8s_job", {**args, "wait_timeout": 60}, fails=True)
    eventually(lambda: jobs.get()["metadata"]["annotations"]["kubeapi.ops/job-ttl"] == "60")
    node.delete(f"{jobs.path}/migrate", {"propagationPolicy": "Background"})
    assert "it was deleted" in joining.result()["msg"] and not jobs.get()


@slow
@pytest.mark.parametrize("flaw", ["image", "node", "runtime", "volume", "image after init"])
def test_a_mended_definition_replaces_a_job_that_could_not_begin(here, node, jobs, flaw):
    no_image = {"containers": [{"name": "main", "image": "a", "imagePullPolicy": "Never"}]}
    mounting = {"containers": [container(node, volumeMounts=[{"name": "a", "mountPath": "/a"}])]}
    pod, words = {
        "image": (no_image, "ErrImageNeverPull"),
        "image after init": ({**no_image, "initContainers": [container(node, "init", "true")]}, "ErrImageNeverPull"),
        "volume": ({**mounting, "volumes": [{"name": "a", "secret": {"secretName": "misspelt"}}]}, "FailedMount"),
        "node": ({"nodeSelector": {"no": "where"}}, "Unschedulable"),
        "runtime": ({"runtimeClassName": "none"}, "FailedCreate"),
    }[flaw]
    eventually(lambda: words in here.fail("k8s_job", {**jobs.args(pod=pod), "wait_timeout": 1})["msg"], timeout=60)
    first = jobs.uid()
    assert here.run("k8s_job", jobs.args(), check=True)["changed"] and jobs.uid() == first
    assert summary(here.run("k8s_job", {**jobs.args(), "wait_timeout": 60})) == ("started", True, 0, "done\n")
    assert len(jobs.pods()) == 1


@slow
@pytest.mark.parametrize(
    ("pause", "labels", "words"),
    [
        ({"suspend": True}, {}, "it is suspended. The Job stays as it is: resume it"),
        ({"parallelism": 0}, {}, "its parallelism is 0. The Job stays as it is: resume it"),
        ({"suspend": True}, QUEUED, "until its queue admits it. The Job goes on"),
    ],
)
def test_a_paused_job_is_joined_by_its_own_definition_and_replaced_by_another(here, jobs, pause, labels, words):
    args = {**jobs.args(**pause), "wait_timeout": 0}
    args["definition"]["metadata"]["labels"] = labels
    assert here.fail("k8s_job", args)["action"] == "started"
    first, again = jobs.uid(), here.fail("k8s_job", args)
    assert (again["action"], again["changed"]) == ("joined", False) and words in again["msg"]
    assert here.run("k8s_job", jobs.args(), check=True)["changed"] and jobs.uid() == first
    result = here.run("k8s_job", {**jobs.args(), "wait_timeout": 60})
    assert summary(result) == ("started", True, 0, "done\n") and not result["warnings"]


@slow
def test_a_job_that_is_suspended_halfway_is_replaced_unless_its_queue_will_resume_it(here, node, jobs):
    path = f"{jobs.path}/migrate"
    jobs.create(jobs.manifest(f"trap exit TERM; {GATED}", suspend=False))
    jobs.running()
    first = jobs.uid()
    node.patch(path, {"metadata": {"labels": QUEUED}, "spec": {"suspend": True}})
    eventually(lambda: not jobs.get()["status"].get("active"))
    assert "earlier run" in here.fail("k8s_job", {**jobs.args(), "wait_timeout": 0})["msg"]
    node.patch(path, {"metadata": {"labels": None}})
    same = {**jobs.args(f"trap exit TERM; {GATED}", suspend=False), "wait_timeout": 0}
    assert here.fail("k8s_job", same)["action"] == "joined" and jobs.uid() == first

    node.patch(path, {"spec": {"suspend": False}})
    with node.audit() as log:
        waiting = here.start("k8s_job", {**jobs.args(), "wait_timeout": 60})
        eventually(lambda: jobs.get()["status"].get("ready"))
    assert not ours(log)
    node.patch(path, {"spec": {"suspend": True}})
    assert summary(waiting.result()) == ("started", True, 0, "done\n") and len(jobs.pods()) == 1
    assert "paused halfway" in waiting.result()["warnings"][0]


@slow
def test_another_tool_s_job_that_never_was_resumed_is_not_this_definition_s_run(here, jobs):
    jobs.create(jobs.manifest(suspend=True))
    assert summary(here.run("k8s_job", {**jobs.args(), "wait_timeout": 60})) == ("started", True, 0, "done\n")


@slow
def test_a_job_that_is_resumed_just_before_its_replacement_stays(ansible, node, jobs, faulty_for):
    jobs.create(jobs.manifest(GATED, suspend=True))
    proxy, first = faulty_for(node), jobs.uid()
    proxy.inject(faults.before(lambda: node.patch(f"{jobs.path}/migrate", {"spec": {"suspend": False}})), "DELETE")
    result = ansible.on(proxy).fail("k8s_job", {**jobs.args(), "wait_timeout": 2})
    assert "earlier run" in result["msg"] and not result["changed"] and jobs.uid() == first


@slow
@pytest.mark.parametrize(
    "verdict",
    [
        {"completedIndexes": "0-1", "failedIndexes": "2"},
        {"completedIndexes": "0,1"},
        {"message": "Container b for pod {}/index-2 failed with exit code 12 matching FailJob rule at index 0"},
    ],
    ids=["backoffLimitPerIndex", "backoffLimit", "podFailurePolicy"],
)
def test_rc_is_that_of_the_pod_that_failed_the_job(ansible, quiet_cluster, verdict):
    """The test stands in for the controller, whose pauses between tries would take a minute."""
    jobs = Jobs(quiet_cluster, quiet_cluster.new_namespace())
    pod = {"restartPolicy": "Never", "containers": [{"name": name, "image": "example.org/a:1"} for name in "ab"]}
    spec = {"completionMode": "Indexed", "completions": 3, "template": {"spec": pod}}
    spec.update({"backoffLimitPerIndex": 1} if "failedIndexes" in verdict else {})
    definition = manifest("batch/v1", "Job", "migrate", spec=spec)
    job = quiet_cluster.post(jobs.path, definition)
    quiet_cluster.request("POST", core(jobs.namespace, "serviceaccounts"), json={"metadata": {"name": "default"}})
    owner = {"apiVersion": "batch/v1", "kind": "Job", "name": "migrate", "uid": jobs.uid()}
    for index in range(3):
        annotations = {"batch.kubernetes.io/job-completion-index": str(index)}
        metadata = {"name": f"index-{index}", "annotations": annotations, "ownerReferences": [owner]}
        metadata["labels"] = job["spec"]["template"]["metadata"]["labels"]
        quiet_cluster.post(core(jobs.namespace, "pods"), {"metadata": metadata, "spec": pod})
        codes = {"a": int("message" in verdict), "b": 10 + index}
        end = {"finishedAt": f"2030-01-01T00:00:0{9 - index}Z"}
        states = [{"name": name, "state": {"terminated": {**end, "exitCode": code}}} for name, code in codes.items()]
        status = {"phase": "Failed", "containerStatuses": states}
        quiet_cluster.patch(core(jobs.namespace, "pods", f"index-{index}/status"), {"status": status})
    message = verdict.get("message", "").format(jobs.namespace)
    status = {key: value for key, value in verdict.items() if key != "message"}
    status["conditions"] = [
        {"type": kind, "status": "True", "message": message} for kind in ("FailureTarget", "Failed")
    ]
    quiet_cluster.patch(f"{jobs.path}/migrate/status", {"status": {**status, "startTime": "2030-01-01T00:00:00Z"}})
    args = {"namespace": jobs.namespace, "definition": definition, "rerun": "never"}
    result = ansible.on(quiet_cluster).fail("k8s_job", args)
    assert (result["rc"], result["pod"], result["container"]) == (12, "index-2", "b")


@slow
def test_the_secrets_of_a_job_are_masked_in_its_log(here, node, jobs):
    secret = manifest("v1", "Secret", "login", stringData={"LOGIN": "first-Line-1\nsecond-Line-2", "TRIES": "3"})
    jobs.create(secret)
    main = container(node, script='echo "as $LOGIN"; exit 3', envFrom=[{"secretRef": {"name": "login"}}])
    args = jobs.args(pod={"containers": [main]})
    result = here.fail("k8s_job", args)
    assert result["log"] == result["pods"][0]["log"] == "as ********\n" and "exit code 3" in result["msg"]
    result = here.fail("k8s_job", {**args, "rerun": "never", "tail_lines": 1, "log_lines": 1})
    assert result["log_lines"] == ["********"] and "-Line-" not in str(result)


@slow
def test_a_command_that_cannot_be_run_is_named(here, node, jobs):
    result = here.fail("k8s_job", jobs.args(pod={"containers": [{**container(node), "command": ["migrat"]}]}))
    assert result["rc"] == 128 and '"migrat": executable file not found' in result["msg"]


@slow
def test_what_kubectl_prints_of_a_job_runs_again_and_a_number_in_quotes_is_no_change(here, node, jobs):
    jobs.create(jobs.manifest())
    node.kubectl("wait", "job/migrate", "--for=condition=Complete", "-n", jobs.namespace, "--timeout=60s")
    printed = jobs.get()
    args = {"namespace": jobs.namespace, "definition": printed}
    assert summary(here.run("k8s_job", args)) == ("found", False, 0, "done\n")
    assert summary(here.run("k8s_job", {**args, "rerun": "always"})) == ("started", True, 0, "done\n")
    printed["spec"]["backoffLimit"] = "0"
    assert summary(here.run("k8s_job", args)) == ("found", False, 0, "done\n")


@slow
def test_without_the_rights_to_logs_and_patches_the_outcome_still_counts(ansible, node, jobs):
    user = node.user([rule("jobs", "get", "create", group="batch"), rule("pods", "list")], jobs.namespace)
    result = ansible.on(user).fail("k8s_job", jobs.args("exit 7", ttlSecondsAfterFinished=0))
    assert result["rc"] == 7 and [text.split(".")[0] for text in result["warnings"]] == [
        "The Job's log is missing",
        "The Job stays for 3600 s, which is longer than it asks",
    ]


def test_the_digest_keeps_its_stored_value(here, jobs):
    """With another, every user's migration would run again."""
    pod = {"restartPolicy": "Never", "containers": [{"name": "main", "image": "example.org/café:1"}]}
    job = manifest("batch/v1", "Job", "a", labels={"app": "a"}, spec={"backoffLimit": 0, "template": {"spec": pod}})
    result = here.run("k8s_job", {"namespace": jobs.namespace, "definition": job}, check=True)["result"]
    assert result["metadata"]["annotations"] == {
        "kubeapi.ops/job-digest": "8185684bf61ea87e35bb6ecbb0ef73f2bed7b56c0e6d5bbcf1229b27f80a672e"
    }


def test_check_mode_goes_on_without_the_cron_job_or_the_namespace(here, jobs):
    for args in ({"namespace": jobs.namespace, "from_cronjob": "later"}, {**jobs.args(), "namespace": "later"}):
        result = here.run("k8s_job", args, check=True)
        assert summary(result) == ("started", True, 0, "") and result["warnings"]
        assert here.fail("k8s_job", args)["reason"] == "NotFound"


def test_bad_input_is_named_and_starts_nothing(here, jobs):
    job = jobs.manifest()
    for args, words in (
        ({}, "one of the following is required"),
        ({"definition": job, "from_cronjob": "report"}, "mutually exclusive"),
        ({"definition": [job, job]}, "must be one Job, and has 2"),
        ({"definition": config_map("a")}, "kind: Job"),
        ({"definition": {**job, "spec": "x"}}, "spec must be a dict"),
        ({"definition": {**job, "spec": {"template": 1}}}, "template"),
        ({"definition": {**job, "metadata": {"generateName": "a-"}}}, "metadata.name is missing"),
        ({"definition": {**job, "metadata": {"name": ".."}}}, "is not valid"),
        ({"definition": job, "container": "other"}, "it has main"),
        ({"definition": job, "tail_lines": -1}, "0 or more"),
        ({"definition": job, "wait": False}, "always waits"),
    ):
        result = here.fail("k8s_job", {"namespace": jobs.namespace, **args})
        assert words in result["msg"] and result["rc"] == -1 and not result["changed"]
    assert jobs.node.get(jobs.path)["items"] == []
