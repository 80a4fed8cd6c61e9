"""Runs that overlap, are killed and lose their server delete only what they were given, and the next one converges."""

import pytest
import yaml

from tests.support import eventually
from tests.support.objects import claim, config_map, definition, manifest
from tests.support.overlap import SEEDS, Overlap

pytestmark = pytest.mark.slow

ROUNDS = 3
PART_OF = "applyset.kubernetes.io/part-of"
HOME, GROUP, SETS = "home", "shop.example.org", ("left", "right")
PATHS = {
    "ConfigMap": f"/api/v1/namespaces/{HOME}/configmaps",
    "Secret": f"/api/v1/namespaces/{HOME}/secrets",
    "PersistentVolumeClaim": f"/api/v1/namespaces/{HOME}/persistentvolumeclaims",
    "Till": f"/apis/{GROUP}/v1/namespaces/{HOME}/tills",
    "Namespace": "/api/v1/namespaces",
}
PROTECTED = config_map("protected", kept="yes")
PROTECTED["metadata"]["annotations"] = {"kubeapi.ops/prune": "no"}
# It holds a stranger's custom object, so no prune may take it. No task is told to delete it.
INHABITED = manifest("v1", "Namespace", "inhabited")
POOL = {
    f"{PATHS[obj['kind']]}/{obj['metadata']['name']}": obj
    for obj in (
        *(config_map(f"settings-{number}", colour="blue") for number in range(6)),
        *(manifest("v1", "Secret", f"password-{number}", stringData={"word": "secret"}) for number in range(2)),
        *(claim(f"data-{number}") for number in range(2)),
        *(manifest(f"{GROUP}/v1", "Till", f"till-{number}", spec={"open": True}) for number in range(3)),
        manifest("v1", "Namespace", "empty"),
        INHABITED,
        PROTECTED,
    )
}


class World:
    def __init__(self, cluster, ansible, folder, seed):
        self.cluster, self.ansible, self.folder = cluster, ansible.on(cluster), folder
        self.overlap, self.backup = Overlap(cluster, folder, seed), folder / "backup"
        self.chance = self.overlap.chance
        for name in (HOME, "inhabited"):
            cluster.post(PATHS["Namespace"], {"metadata": {"name": name}})
        self.ansible.run("k8s_apply", {"definition": definition(GROUP)})
        strangers = {
            f"/apis/{GROUP}/v1/namespaces/inhabited/tills": [manifest(f"{GROUP}/v1", "Till", "stranger")],
            PATHS["Till"]: [manifest(f"{GROUP}/v1", "Till", "stranger")],
            # So many that no export would take more than half of the folder away.
            PATHS["ConfigMap"]: [config_map(f"stranger-{number}", colour="red") for number in range(len(POOL))],
        }
        self.strangers = {
            f"{path}/{obj['metadata']['name']}": cluster.post(path, obj)
            for path in strangers
            for obj in strangers[path]
        }
        self.ids = {}
        for name in SETS:
            self.apply(name, [config_map(f"first-of-{name}", colour="blue")])
            record = cluster.get(f"{PATHS['ConfigMap']}/applyset-{name}")
            self.ids[name] = record["metadata"]["labels"]["applyset.kubernetes.io/id"]

    def apply(self, name, objects, **args):
        return self.ansible.run("k8s_apply", {"namespace": HOME, "prune": name, "definition": objects, **args})

    def live(self):
        found = ((path, item) for path in PATHS.values() for item in self.cluster.get(path)["items"])
        return {f"{path}/{item['metadata']['name']}": item for path, item in found}

    def set_of(self, obj):
        return {value: name for name, value in self.ids.items()}.get(obj["metadata"].get("labels", {}).get(PART_OF))

    def play_round(self):
        live = self.live()
        return self.overlap.play(lambda proxy: [self._task(proxy, live) for _ in range(4)], most_requests=70)

    def _task(self, proxy, live):
        chance = self.chance
        if chance.random() < 0.25:
            return self.overlap.task("k8s_export", proxy, {"namespace": HOME, "dest": self.backup, "secrets": True})
        name, is_removal = chance.choice((*SETS, *SETS, None)), chance.random() < 0.25
        # An object of the other set fails the task at once, so most tasks are drawn without one.
        is_careless = chance.random() < 0.15
        usable = [path for path in POOL if is_careless or path not in live or self.set_of(live[path]) in (None, name)]
        drawn = [path for path in POOL if chance.random() < 0.45]
        paths = [path for path in drawn if path in usable and not (is_removal and POOL[path] is INHABITED)]
        args = {
            "namespace": HOME,
            "definition": [] if is_removal and chance.random() < 0.3 else [POOL[path] for path in paths],
            "state": "absent" if is_removal else "present",
            "allow_data_loss": chance.random() < 0.25,
            **({"prune": name} if name else {}),
        }
        return self.overlap.task("k8s_apply", proxy, args)

    def check_deletions(self):
        for task, path, live in self.overlap.deletions():
            assert self._was_given(task, path, live), (path, live["metadata"], task)
        for path, stranger in self.strangers.items():
            assert self.cluster.get(path) == stranger

    def _was_given(self, task, path, live):
        is_named, is_removal = POOL.get(path) in task["definition"], task["state"] == "absent"
        if "prune" not in task:
            return is_removal and is_named
        if live["metadata"]["name"] == f"applyset-{task['prune']}":
            return is_removal
        if POOL.get(path) in (PROTECTED, INHABITED):
            return False
        if is_named:
            return is_removal and self.set_of(live) in (None, task["prune"])
        may_lose_data = task["allow_data_loss"] or (is_removal and not task["definition"])
        return self.set_of(live) == task["prune"] and (may_lose_data or live["kind"] != "PersistentVolumeClaim")

    def check_exports(self, results):
        for result in results:
            if "dest" in self.overlap.tasks[result.task] and not result["failed"]:
                assert ("Till", "stranger") in {(obj["kind"], obj["metadata"]["name"]) for obj in result["resources"]}
        assert not list(self.backup.glob(".removed/*stranger*"))
        for file in self.backup.glob("*"):
            assert file.name == ".removed" or yaml.safe_load(file.read_text())["metadata"]["namespace"] == HOME

    def check_convergence(self):
        eventually(lambda: not any("deletionTimestamp" in obj["metadata"] for obj in self.live().values()), 180)
        for name in SETS:
            first = config_map(f"first-of-{name}", colour="blue")
            # A removal may have taken the record from under a run that was then killed. That run's repeat mends it.
            if any(task.get("prune") == name and task["state"] == "absent" for task in self.overlap.tasks.values()):
                live = self.live()
                self.apply(
                    name, [*(POOL[path] for path in POOL if path in live and self.set_of(live[path]) == name), first]
                )
            live = self.live()
            usable = [path for path in POOL if path not in live or self.set_of(live[path]) in (None, name)]
            drawn = [path for path in POOL if self.chance.random() < 0.3]
            paths = {path for path in drawn if path in usable}
            objects = [*(POOL[path] for path in paths), first]
            self.apply(name, objects)
            eventually(lambda: not any("deletionTimestamp" in obj["metadata"] for obj in self.live().values()), 180)
            members = {path for path, obj in self.live().items() if self.set_of(obj) == name and "first-of" not in path}
            kept = {
                path for path in usable if path in live and self.set_of(live[path]) == name and is_never_pruned(path)
            }
            assert members == paths | kept
            assert not self.apply(name, objects)["changed"]
        fresh = self.folder / "fresh"
        for dest in (self.backup, fresh):
            self.ansible.run("k8s_export", {"namespace": HOME, "dest": str(dest), "secrets": True})
        assert contents(self.backup) == contents(fresh)


def is_never_pruned(path):
    return POOL[path] in (PROTECTED, INHABITED) or POOL[path]["kind"] == "PersistentVolumeClaim"


def contents(folder):
    return {file.name: file.read_text() for file in folder.glob("*.yaml")}


@pytest.mark.parametrize("seed", SEEDS)
def test_no_task_deletes_what_it_was_not_given_and_the_next_run_converges(own_cluster, ansible, tmp_path, seed):
    world = World(own_cluster(controllers=True), ansible, tmp_path, seed)
    for _ in range(ROUNDS):
        results = world.play_round()
        world.check_deletions()
        world.check_exports(results)
    world.check_convergence()
    assert list(world.overlap.deletions())
