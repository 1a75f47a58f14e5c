import gzip
import io
import tarfile
import zipfile

import pytest

from recolink.errors import RecolinkError
from recolink.sources import archives, compression
from recolink.storage import Location

FILES = {"../a.txt": b"one" * 400, "d/b.txt.gz": gzip.compress(b"two"), "__MACOSX/._a.txt": b"litter"}


def pack(file):
    if file.suffix.lower() == ".zip":
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in FILES.items():
                archive.writestr(name, data)
        return
    with tarfile.open(file, {".tar": "w", ".tgz": "w:gz", ".xz": "w:xz"}[file.suffix]) as archive:
        for name, data in FILES.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, "../a.txt"
        archive.addfile(link)


def contents(path):
    return {member.name: member.read(1 << 20) for member in archives.members(Location.of(path))}


@pytest.mark.parametrize("name", ["a.tar", "a.tgz", "a.tar.xz", "a.ZIP"])
def test_members_are_streamed_and_a_cut_is_noticed(tmp_path, name):
    file = tmp_path / "in" / name
    file.parent.mkdir()
    pack(file)
    assert contents(file.parent) == {"../a.txt": b"one" * 400, "d/b.txt": b"two"}
    assert sorted(tmp_path.rglob("*")) == [file.parent, file]
    whole = file.read_bytes()
    for size in (700, 2048) if name == "a.tar" else (len(whole) // 2, len(whole) - 4):
        file.write_bytes(whole[:size])
        with pytest.raises(RecolinkError, match=f"{name}.*damaged or cut off"):
            contents(file)


@pytest.mark.parametrize("damage", [b"\xff", b"\0"])
def test_a_damaged_name_in_a_zip_is_a_clear_error(tmp_path, damage):
    file = tmp_path / "a.zip"
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("中.txt", "a")
    before, _, after = file.read_bytes().rpartition("中".encode())
    file.write_bytes(before + damage * 3 + after)
    with pytest.raises(RecolinkError, match=r"a\.zip: damaged"):
        contents(file)


def test_limits(tmp_path, monkeypatch):
    (tmp_path / "zeros.gz").write_bytes(gzip.compress(bytes(2 << 20)))
    with pytest.raises(RecolinkError, match="larger than"):
        contents(tmp_path)
    monkeypatch.setattr(compression, "ALWAYS_ALLOWED", 0)
    with pytest.raises(RecolinkError, match=r"zeros\.gz: expands to more than"):
        contents(tmp_path)
