"""`./dev demo`."""

import re
import subprocess
import sys

import pytest

from devtools.checkout import ROOT


@pytest.mark.slow
def test_the_demo_installs_checks_changes_rests_prunes_and_upgrades_a_chart():
    done = subprocess.run([sys.executable, "-m", "demo"], cwd=ROOT, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.findall(r"changed=(\d)", done.stdout) == ["1", "3", "5", "3", "5", "0", "0", "1", "1", "1", "0", "1"]
    assert "## Deleted\n\n- `Ingress shop/web`" in done.stdout
    assert "+  greeting: Welcome" in done.stdout and "DeprecationWarning" not in done.stderr
    assert (
        "Ingress: pruned" in done.stdout and "holderIdentity: runner-a" in done.stdout and "made-up" not in done.stdout
    )
