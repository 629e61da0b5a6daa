import pytest
from support import CHAIN_PATHS, table

import warplog


@pytest.mark.parametrize("name", ["path.tsv", "path.tsv.gz", "path.json", "path.db"])
def test_an_exported_file_is_imported(chain, device, tmp_path, name):
    chain.export_file("path", tmp_path / name)
    other = warplog.Database(".decl path(a: number, b: number)", device=device)
    other.import_file("path", str(tmp_path / name))
    assert list(other["path"]) == CHAIN_PATHS


def test_an_import_declares_its_relation(empty, tmp_path):
    (tmp_path / "ages.csv").write_text("name,age\nAda,36\n")
    empty.import_file("age", tmp_path / "ages.csv")
    assert list(empty["age"]) == [("Ada", 36)]


def test_files_fail_and_warn_as_the_directives_do(chain, tmp_path):
    with pytest.raises(warplog.InputError, match="missing"):
        chain.import_file("edge", tmp_path / "missing.tsv")
    with pytest.raises(warplog.OutputError):
        chain.export_file("edge", tmp_path / "missing" / "edge.tsv")
    database = table("x: List")
    database.insert("t", [(("a, b", None),)])
    database.run()
    with pytest.warns(warplog.ProgramWarning, match="rfc4180"):
        database.export_file("t", tmp_path / "t.tsv")


def test_a_saved_folder_is_a_program_and_its_facts(chain, device, tmp_path):
    chain.save(tmp_path / "saved")
    again = warplog.Database.from_file(tmp_path / "saved" / "program.dl", device=device)
    again.load_inputs(tmp_path / "saved")
    again.run()
    assert list(again["path"]) == CHAIN_PATHS
