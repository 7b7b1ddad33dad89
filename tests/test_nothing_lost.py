"""What a run may replace in a run folder, and what a signal leaves there."""

import json
import shutil
import signal
import subprocess
import tarfile
import time
from pathlib import Path

import pytest
from nights import CRASH, GOOD, OTHER_CRASH, make_corpus
from support import BINARY, ROOT, ptxas, ptxbisect, report_of, run, snapshot, toolkit, write

FOLDER = Path("kernel.ptxbisect")
BYSTANDERS = "".join(f".visible .entry bystander{n}() {{ ret; }}\n" for n in range(60))


@pytest.fixture(autouse=True)
def kernel(private_folders):
    return write("kernel.ptx", OTHER_CRASH + BYSTANDERS)


def arguments(*options, name="kernel.ptx", arch="sm_80"):
    return ["-j1", *options, "--", ptxas(), f"-arch={arch}", name]


def reduce(*options, expect=0, **choices):
    return ptxbisect(*arguments("--reduce-only", *options, **choices), expect=expect)


def outputs(folder):
    files = snapshot(folder).items()
    return {name: data for name, data in files if not name.startswith((".", "unfinished/"))}


def bundled(folder):
    with tarfile.open(Path(folder) / "bundle.tar.gz") as archive:
        files = [member for member in archive if member.isfile()]
        return {Path(file.name).name: archive.extractfile(file).read().decode() for file in files}


def interrupt(step, *options, number=signal.SIGINT):
    """A whole run under a ptxas that waits, from the moment when `step` is true of the folder."""
    conditions = {
        "reduction": 'grep -qs \'"reduced": false\' "$out"/report.json "$out"/*/report.json',
        "later": 'grep -qs \'"state": "reducing"\' "$out"/report.json && '
        'grep -qs \'"reduced": true\' "$out"/report.json',
    }
    write(
        "kit/bin/ptxas",
        f'#!/bin/sh\nout="{FOLDER.absolute()}"\n'
        f'{conditions[step]} && touch "$0.waits" && exec sleep 60\nexec "{ptxas()}" "$@"\n',
        0o755,
    )
    command = [BINARY, "-j1", *options, "--", "kit/bin/ptxas", "-arch=sm_80", "kernel.ptx"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        while not Path("kit/bin/ptxas.waits").exists() and child.poll() is None:
            time.sleep(0.01)
        child.send_signal(number)
        output = child.stdout.read()
    assert child.returncode == -number
    Path("kit/bin/ptxas.waits").unlink()
    return output


def test_a_signal_in_triage_leaves_a_report_that_says_the_search_was_cut():
    output = interrupt("later")
    report, files = report_of(FOLDER), bundled(FOLDER)
    assert (report["state"], report["reduced"], report["workarounds_cut"]) == (
        "stopped",
        True,
        True,
    )
    for text in output, files["report.md"], (FOLDER / "report.html").read_text():
        assert "cut short" in text and "none found" not in text
    assert files["repro.ptx"] == (FOLDER / "repro.ptx").read_text()


def test_a_signal_in_the_reduction_keeps_the_source_out_of_the_bundle():
    output = interrupt("reduction")
    files = bundled(FOLDER)
    assert report_of(FOLDER)["state"] == json.loads(files["report.json"])["state"] == "stopped"
    assert "bystander" in (FOLDER / "repro.ptx").read_text()
    assert "bystander" not in "".join(files.values())
    assert "segmentation fault" in files["report.md"] and "unfinished" in files["report.md"]
    assert "attach" not in output + (FOLDER / "report.html").read_text()
    run("tar", "xf", FOLDER / "bundle.tar.gz", expect=0)
    assert "unfinished" in ptxbisect("verify", "bundle", expect=2).stderr


def test_a_signal_while_anonymizing_lets_no_name_out(kernel):
    kernel.write_text(".version 8.0\n.target sm_80\n.extern .func gem();\n.entry k() { call gem; }")
    output = interrupt("later", "--anonymize")
    assert report_of(FOLDER)["state"] == "stopped" and "not anonymized" in output
    assert "gem" not in "".join(bundled(FOLDER).values()) and "attach" not in output


def test_a_finished_result_gives_way_only_to_a_finished_one():
    ptxbisect(*arguments())
    finished = outputs(FOLDER)
    for step, number in ("reduction", signal.SIGKILL), ("later", signal.SIGTERM):
        shutil.rmtree(FOLDER / "unfinished", ignore_errors=True)
        interrupt(step, number=number)
        assert outputs(FOLDER) == finished
        assert report_of(FOLDER / "unfinished")["state"] != "finished"
    assert f"{FOLDER}/unfinished/repro.ptx" in reduce("--time-limit", "0.001").stdout
    assert outputs(FOLDER) == finished
    ptxbisect("verify", FOLDER / "unfinished")
    reduce("--resume")
    assert sorted(outputs(FOLDER)) == ["report.json", "repro.ptx", "repro.sh"]
    assert not (FOLDER / "unfinished").exists()


def test_another_file_with_the_same_stem_gets_its_own_folder():
    write("b/kernel.ptx", CRASH)
    reduce()
    first = snapshot(FOLDER)
    assert "kernel-2.ptxbisect/repro.ptx" in reduce(name="b/kernel.ptx").stdout
    assert snapshot(FOLDER) == first
    shutil.rmtree(FOLDER)
    assert "resuming" in reduce("--resume", name="b/kernel.ptx").stderr

    assert "earlier-1" in reduce("--out", "kernel-2.ptxbisect").stderr
    assert "movmatrix" in Path("kernel-2.ptxbisect/earlier-1/repro.ptx").read_text()
    assert "sured" in Path("kernel-2.ptxbisect/repro.ptx").read_text()


def test_what_the_user_added_or_edited_survives_a_second_run():
    ptxbisect(*arguments())
    edited = ["annotated/kernel.ptx", "repro.ptx", "repro.sh", "report.md", "bundle.tar.gz"]
    added = ["annotated/experiment.ptx", "workaround-7.patch", "other-failure-1/notes"]
    for name in edited + added:
        write(FOLDER / name, f"my {name}")
    said = ptxbisect(*arguments("--resume")).stderr
    for name in edited:
        assert (FOLDER / "kept-1" / name).read_text() == f"my {name}" and f"kept-1/{name}" in said
    reduce()
    for name in added:
        assert (FOLDER / name).read_text() == f"my {name}"
    ptxbisect("verify", FOLDER)


def test_nothing_is_written_or_deleted_through_a_link():
    ptxbisect(*arguments())
    shutil.move(FOLDER / "annotated", "work")
    (FOLDER / "annotated").symlink_to("../work")
    before = snapshot("work")
    reduce()
    assert snapshot("work") == before
    write("work/kernel.ptx", "mine")
    ptxbisect(*arguments())
    assert snapshot("work") == {"kernel.ptx": b"mine"}
    assert "sured" in (FOLDER / "annotated/kernel.ptx").read_text()


def test_an_input_that_links_into_the_run_folder_is_refused():
    reduce()
    before = snapshot(FOLDER)
    Path("link.ptx").symlink_to(FOLDER / "repro.ptx")
    Path("door").symlink_to(FOLDER)
    for out, name in (
        (FOLDER, "link.ptx"),
        (FOLDER, "door/repro.ptx"),
        ("door", FOLDER / "repro.ptx"),
    ):
        assert "lies in the run folder" in reduce("--out", out, name=name, expect=2).stderr
    assert snapshot(FOLDER) == before


def test_a_folder_without_a_ledger_loses_nothing():
    shutil.copytree(ROOT / "tests/stored/format-1", "old")
    write("old/.ptxbisect/lock", "")
    write("old/repro.cu", "my edit")
    write("old/annotated/mine.cu", "my file")
    before = outputs("old")
    reduce("--out", "old")
    assert {**outputs("old/earlier-1"), "annotated/mine.cu": b"my file"} == before
    assert Path("old/annotated/mine.cu").exists() and not Path("old/repro.cu").exists()


def test_a_run_that_reduces_nothing_leaves_resume_intact(kernel):
    reduce()
    text = kernel.read_text()
    reduce("--resume", arch="sm_800", expect=3)
    kernel.write_text(GOOD)
    reduce(expect=1)
    kernel.write_text(text)
    assert "resuming" in reduce("--resume").stderr


def test_a_night_says_that_a_reduction_is_unfinished_and_the_next_goes_on():
    corpus = make_corpus(Path("k"), {"a.ptx": CRASH})
    night = ["corpus", corpus, "-j1", "--cuda", toolkit(), "--out", "out"]
    ptxbisect(*night, "--reduce-only", expect=1)
    (folder,) = Path("out/groups").glob("*/")
    # As a night leaves it that counted a stopped reduction as done.
    shutil.rmtree(folder)
    reduce("--out", folder, "--time-limit", "0.001")
    write(folder / "bundle.tar.gz", "the whole source")

    texts = [ptxbisect(*night, "--no-reduce").stdout]
    for name in "night.json", "junit.xml", "night.sarif", "summary.md", "index.html":
        texts.append(Path("out", name).read_text())
    assert all("unfinished" in text and "bundle.tar.gz" not in text for text in texts)
    (group,) = json.loads(ptxbisect(*night, "--reduce-only", "--format", "json").stdout)["groups"]
    assert (group["reduction"], report_of(folder)["state"]) == ("done", "finished")
