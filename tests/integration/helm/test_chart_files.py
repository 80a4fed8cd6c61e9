"""Which files a folder or an archive gives, and how much of them is unpacked. The program is the oracle."""

import gzip
import io
import subprocess
import tarfile

import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._errors import InputError
from ansible_collections.kubeapi.ops.plugins.module_utils._features.helm.charts.archives import Unpacker
from ansible_collections.kubeapi.ops.plugins.module_utils._features.helm.charts.chart import unpack
from ansible_collections.kubeapi.ops.plugins.module_utils._features.helm.task.chart_folders import read_chart
from ansible_collections.kubeapi.ops.plugins.module_utils._task.files import Files
from sandbox.programs import program
from sandbox.versions import HELM_4

CHART = b"{apiVersion: v2, name: c, version: 1.0.0}"
MIB = 2**20
NAMES = ["a.txt", "b.txt", "c.md", "d/a.txt", "d/e.txt", "d/f/g.txt", "é.md", "#a#", "!a", "[a]", "*", "-", "a b", "x["]
RULES = [
    *("*.txt", "/a.txt\nd/", "d/*.txt\n?.md\n# c.md", "e.txt/\n[^a].txt", "!*[^t]", "\ufeffa.txt\r\n b.txt \r\n"),
    *(
        r"\#*\#",
        "\\!a\n\\[a]\n\\*",
        "[!a].txt",
        "[\\-]\n[c-a].txt",
        "d[^a]a.txt",
        "a\\ b",
        "/d/f/\nlink/",
        "c.md\ra.txt",
    ),
    *("[a", "*[]a]", "[a-]", "[^]", "a\\", "x*[", "a*[", "**/a", "/\n./a.txt\nd//", "[[]a[\\]]", "# caf\udce9\n*.md"),
]


def test_a_folder_has_the_files_that_helm_packs(tmp_path):
    folder = tmp_path / "c"
    for name in (*NAMES, "templates/.hidden", "templates/d/.hidden"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("text")
    (folder / "Chart.yaml").write_bytes(CHART)
    (folder / "link").symlink_to(folder / "d")
    for rules in RULES:
        (folder / ".helmignore").write_bytes(rules.encode(errors="surrogateescape"))
        if subprocess.run([program("helm", HELM_4), "package", "c"], cwd=tmp_path, capture_output=True).returncode:
            with pytest.raises(InputError, match="helmignore"):
                read_chart(str(folder), Files("", {}), Unpacker("c"))
        else:
            packed = unpack((tmp_path / "c-1.0.0.tgz").read_bytes(), "c")
            assert read_chart(str(folder), Files("", {}), Unpacker("c")).files.keys() == packed.files.keys(), rules


def packed(files, notation=tarfile.PAX_FORMAT):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", format=notation, pax_headers={"comment": "git"}) as tar:
        for name, content in {"Chart.yaml": CHART, **files}.items():
            entry = tarfile.TarInfo(f"c/{name}")
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def header(kind, size):
    entry = tarfile.TarInfo("c/a")
    entry.type, entry.size = kind, size
    return entry.tobuf(tarfile.GNU_FORMAT)


@pytest.mark.parametrize("notation", [tarfile.PAX_FORMAT, tarfile.GNU_FORMAT, tarfile.USTAR_FORMAT])
def test_long_names_are_read_in_each_notation(notation):
    name = f"{'é' * 40}/{'a' * 90}"
    chart = unpack(packed({name: b"1", "./b": b"2"}, notation), "c.tgz")
    assert chart.files == {"Chart.yaml": CHART, name: b"1", "b": b"2"}


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: gzip.compress(header(tarfile.XHDTYPE, 600 * MIB)) + gzip.compress(bytes(MIB)) * 600, "100 MiB"),
        (lambda: gzip.compress(header(tarfile.GNUTYPE_LONGNAME, 2 * MIB) + b"a" * 2 * MIB), "no chart's archive"),
        (lambda: gzip.compress(header(tarfile.GNUTYPE_LONGNAME, 0) * 100_000), "100 MiB"),
        (lambda: gzip.compress(header(tarfile.REGTYPE, -512)), "no chart's archive"),
        (lambda: gzip.compress(header(tarfile.GNUTYPE_SPARSE, 0)), "no chart's archive"),
        (lambda: packed({"../a": b""}), "outside the chart's folder"),
    ],
)
def test_an_archive_that_would_take_too_much_is_refused(make, said):
    with pytest.raises(InputError, match=f"c.tgz .*{said}"):
        unpack(make(), "c.tgz")


def test_all_subcharts_share_one_limit(site4):
    subchart = packed({"zeros": bytes(4 * MIB)})
    inner = packed({f"charts/{number}.tgz": subchart for number in range(8)})
    (site4.charts / "c.tgz").write_bytes(packed({f"charts/{number}.tgz": inner for number in range(8)}))
    assert "c.tgz is larger than Helm's limit of 100 MiB" in site4.fail("c.tgz", module="helm_template")["msg"]
