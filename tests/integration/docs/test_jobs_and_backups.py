"""The examples of Jobs, waves and exports, in the scene of shop.py."""

import shlex

import pytest

from tests.integration.docs.examples import runs, runs_together

pytestmark = [pytest.mark.slow, pytest.mark.node]


@pytest.fixture
def tidy(shop):
    """Other examples look at all that the namespace has."""
    yield
    jobs = (f"job/{name}" for name in ("seed", "check-orders", "upgrade-schema", "store-migration"))
    shop.kubectl("delete", "--ignore-not-found", "--cascade=foreground", "cronjob/report", *jobs)
    shop.kubectl("delete", "--ignore-not-found", "deployment/store", "service/store", "configmap/applyset-store")


@pytest.fixture
def copy(shop):
    yield lambda path: shop.node.get(path.format("namespaces/shop-copy"))
    shop.kubectl("delete", "--ignore-not-found", "namespace/shop-copy", "--wait=false")
    shop.node.kubectl("delete", "pods", "--all", "--namespace=shop-copy", "--now")
    shop.kubectl("wait", "--for=delete", "namespace/shop-copy", "--timeout=120s")


@runs_together("docs/jobs.md#running-jobs", "plugins/modules/k8s_job.py")
def test_jobs_give_their_exit_codes_and_logs(example, project, shop, tidy):
    shop.kubectl(
        "create", "cronjob", "report", f"--image={shop.node.image}", "--schedule=0 0 1 1 *", "--", "echo", "sent"
    )
    results = [(result["rc"], result["log"]) for result in project.play(example)]
    assert results == [(1, "2 orders are late\n"), (0, "12 articles added\n"), (0, "sent\n")]


@runs("docs/applications.md#waves")
def test_a_migration_completes_before_the_rollout(example, project, shop, uninstalled, tidy):
    project.play(example)
    completed = shop.get("job/upgrade-schema")["status"]["completionTime"]
    assert completed <= shop.get("configmap/web")["metadata"]["creationTimestamp"]


@runs_together("plugins/modules/k8s_export.py", "docs/backups.md#exporting", "docs/backups.md#restoring")
def test_the_shop_is_exported_and_restored(example, project, shop, installed, copy):
    assert [obj["kind"] for obj in project.play(example)[1]["resources"]] == ["Deployment"]
    assert (project.folder / "backup" / "shop" / "deployment.apps_web.yaml").exists()
    assert copy("/api/v1/{}/secrets/db")["data"] == shop.get("secret/db")["data"]


@runs("docs/playbooks/ship.yml")
def test_a_release_is_shipped_only_if_its_migration_and_its_smoke_test_pass(example, project, shop, tidy):
    def ship(image, *variables):
        words = shlex.split(example.splitlines()[1][2:])[:-1]
        run = project.command(*words, f"image={image}", *(word for one in variables for word in ("-e", one)))
        [container] = shop.get("deployment/store")["spec"]["template"]["spec"]["containers"]
        return run, container["image"]

    project.write("ship.yml", example)
    old, new = shop.node.image, shop.node.image2
    run, running = ship(old)
    assert run.rc == 0 and run.results[0]["log"] == "migrated\n" and run.result["status"] == 200, run.output
    assert not ship(old)[0].results[0]["changed"]

    run, running = ship(new, "migration_status=3")
    assert run.rc != 0 and run.result["rc"] == 3 and running == old
    run, running = ship(new, "health_page=elsewhere")
    assert run.rc != 0 and "404" in run.result["msg"] and running == old, run.output


@runs("docs/playbooks/backup-and-restore.yml")
def test_the_playbook_backs_up_and_restores(example, project, shop, installed, copy):
    assert [result["changed"] for result in project.play_as_its_comment_says(example)] == [True, False]
    assert not copy("/api/v1/{}")
    restore = shlex.split(example.splitlines()[2][2:])
    assert project.command(*restore).rc == 0
    shop.node.kubectl("scale", "deployment/web", "--namespace=shop-copy", "--replicas=0")
    assert project.command(*restore).rc == 0
    assert (
        copy("/apis/apps/v1/{}/deployments/web")["spec"]["replicas"] == shop.get("deployment/web")["spec"]["replicas"]
    )
    shop.node.kubectl("rollout", "status", "deployment/web", "--namespace=shop-copy", "--timeout=120s")
    assert copy("/api/v1/{}/secrets/db")["data"] == shop.get("secret/db")["data"]
