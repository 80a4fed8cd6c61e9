"""Starts a cluster and shows Ansible's own output for each step."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from devtools.checkout import ansible_environment
from sandbox import CURRENT, ControlPlane, SandboxError
from sandbox.programs import program
from sandbox.versions import HELM_4

PLAYS = ("ansible-playbook", "playbook.yml", "status.yml")
CHART = ("ansible-playbook", "chart.yml")
UPGRADE = ("ansible-playbook", "application.yml", "-e", "version=v2")
STEPS = (
    ("Install an application", ("ansible-playbook", "application.yml")),
    ("Five operations in check mode: they foresee changes and write nothing", (*PLAYS, "--check")),
    ("The same for real", PLAYS),
    ("And again: nothing changes", PLAYS),
    ("Plan an upgrade of the application", (*UPGRADE, "--check", "-e", "kubeapi_save_plan={plan}")),
    ("What a reviewer sees", ("cat", "{plan}/plan.md")),
    ("Apply that plan, and nothing else", (*UPGRADE, "--diff", "-e", "kubeapi_plan={plan}")),
    ("Install a Helm chart", CHART),
    ("And again: no new revision", CHART),
    ("Upgrade it", (*CHART, "-e", "greeting=Welcome", "--diff")),
    (
        "One ad-hoc command",
        (
            "ansible",
            "localhost",
            "-m",
            "kubeapi.ops.swagger_k8s_read_coordination_v1_namespaced_lease",
            "-a",
            "namespace=default name=build",
        ),
    ),
)


def main() -> int:
    print(f"Starting Kubernetes {CURRENT} on loopback", flush=True)
    # Without controllers, which would write the Deployment's status themselves.
    with ControlPlane(CURRENT, controllers=False) as cluster, tempfile.TemporaryDirectory(prefix="plan-") as plan:
        # None of the user's own connection settings may lead the demo to another cluster.
        environment = {
            **{name: value for name, value in ansible_environment().items() if not name.startswith(("KUBE", "K8S_"))},
            "KUBE_API": cluster.url,
            "KUBE_TOKEN": cluster.token,
            "KUBE_CA_FILE": str(cluster.ca_file),
            "ANSIBLE_CONFIG": str(Path(__file__).with_name("ansible.cfg")),
            "ANSIBLE_INVENTORY": str(Path(__file__).with_name("inventory.ini")),
            "PATH": os.pathsep.join(
                [str(Path(sys.executable).parent), str(program("helm", HELM_4).parent), *os.get_exec_path()]
            ),
            # Importing ansible-core sets this off in the library cryptography.
            "PYTHONWARNINGS": "ignore:DSA is deprecated",
        }
        for title, words in STEPS:
            command = [word.format(plan=plan) for word in words]
            print(f"\n=== {title}\n$ {shlex.join(command)}", flush=True)
            done = subprocess.run(command, cwd=Path(__file__).parent, env=environment, stdin=subprocess.DEVNULL)
            if done.returncode:
                return done.returncode
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except SandboxError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
