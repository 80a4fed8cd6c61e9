"""A real SSH server on loopback that lets in the current user, with a key made for the occasion."""

import getpass
import os
import subprocess
from pathlib import Path
from typing import Self

from .processes import Processes, free_ports
from .programs import program

PRIVATE_MOUNTS = """
mount --bind passwd /etc/passwd
if [ ! -d /var/empty ]; then
  mkdir var
  mount -t tmpfs -o mode=755 tmpfs var
  for folder in /var/*/; do mkdir ".$folder"; mount --rbind "$folder" ".$folder"; done
  mkdir -m 755 var/empty
  mount --rbind var /var
fi
exec "$@"
"""


class SshServer:
    """Runs inside a `with` block, where `host_vars` make an Ansible host of it. Reads nothing from ~/.ssh."""

    def __enter__(self) -> Self:
        self._processes = Processes("sshd")
        try:
            self._start()
        except BaseException:
            self._processes.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        # The shared connection's process has left our process group, and has to be asked to end.
        subprocess.run([program("ssh"), "-F", self._client_config, "-O", "exit", "127.0.0.1"], capture_output=True)
        self._processes.close()

    @property
    def host_vars(self) -> dict[str, str]:
        return {
            "ansible_connection": "ssh",
            "ansible_host": "127.0.0.1",
            "ansible_ssh_executable": str(program("ssh")),
            "ansible_ssh_args": f"-F {self._client_config}",
            "ansible_ssh_transfer_method": "piped",
        }

    @property
    def path(self) -> str:
        """A PATH whose `ssh` has this server in its configuration."""
        folder = self._processes.folder / "bin"
        if not folder.exists():
            folder.mkdir()
            (folder / "ssh").write_text(f'#!/bin/sh\nexec {program("ssh")} -F {self._client_config} "$@"\n')
            (folder / "ssh").chmod(0o755)
        return f"{folder}{os.pathsep}{os.environ['PATH']}"

    @property
    def logins(self) -> int:
        return self._processes.log("sshd").read_text().count("Accepted publickey")

    def _start(self) -> None:
        folder, (port,) = self._processes.folder, free_ports(1)
        for key in ("host_key", "user_key"):
            subprocess.run([program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        (folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {(folder / 'host_key.pub').read_text()}")
        server = {
            "ListenAddress": f"127.0.0.1:{port}",
            "HostKey": folder / "host_key",
            "AuthorizedKeysFile": folder / "user_key.pub",
            "AuthenticationMethods": "publickey",
            "StrictModes": "no",  # the folder is private, but lies below the shared temporary folder
            "PermitUserRC": "no",
            "PidFile": "none",
            "SetEnv": f"HOME={folder}",
        }
        client = {
            "Port": port,
            "User": getpass.getuser(),
            "IdentityFile": folder / "user_key",
            "IdentityAgent": "none",
            "UserKnownHostsFile": folder / "known_hosts",
            "StrictHostKeyChecking": "yes",
            "ControlMaster": "auto",
            "ControlPath": folder / "control",
            "ControlPersist": 60,
        }
        self._client_config = folder / "ssh_config"
        for path, settings in ((folder / "sshd_config", server), (self._client_config, client)):
            path.write_text("".join(f"{name} {value}\n" for name, value in settings.items()))
        self._processes.start("sshd", [*_launcher(folder), program("sshd"), "-D", "-e", "-f", folder / "sshd_config"])
        self._processes.wait_until(lambda: "Server listening" in self._processes.log("sshd").read_text(), "sshd")


def _launcher(folder: Path) -> list[str]:
    """Under root, sshd needs an account and an empty folder to drop its rights into.

    It gets both in a mount namespace of its own, so that the machine stays as it is.
    """
    if os.geteuid() != 0:
        return []
    (folder / "passwd").write_text(Path("/etc/passwd").read_text() + "sshd:x:65534:65534::/var/empty:/bin/false\n")
    return ["unshare", "--mount", "sh", "-ec", PRIVATE_MOUNTS, "sh"]
