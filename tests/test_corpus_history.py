"""`ptxbisect corpus` from one night to the next."""

import json
import os
import shutil
import signal
import subprocess
import time

import pytest
from nights import (
    CRASH,
    GOOD,
    OTHER_CRASH,
    REJECTED,
    groups,
    make_corpus,
    night,
    ptx,
    stand_in,
    statuses,
)
from support import BINARY, ROOT, ptxbisect, report_of, run, snapshot, toolkit, write


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def start(*arguments):
    command = [BINARY, "corpus", *arguments, "--out", "out", "--no-reduce"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_failures_are_new_once_and_grouped_by_stack(tmp_path):
    files = {"a.ptx": CRASH, "b.ptx": CRASH + "\n", "deep/c.ptx": OTHER_CRASH, "ok.ptx": GOOD}
    corpus = make_corpus(tmp_path / "k", files)
    before = snapshot(corpus)

    first = night(corpus, expect=1)
    assert groups(first) == [("new", ["a.ptx", "b.ptx"]), ("new", ["deep/c.ptx"])]
    second = night(corpus, expect=0)
    assert groups(second) == [("known", ["a.ptx", "b.ptx"]), ("known", ["deep/c.ptx"])]
    assert (second["night"], second["stats"]["compiled"], second["stats"]["reused"]) == (2, 0, 4)
    assert snapshot(corpus) == before


def test_fixed_changed_and_newly_broken(tmp_path):
    corpus = make_corpus(tmp_path / "k", {"a.ptx": CRASH, "b.ptx": REJECTED, "c.ptx": GOOD})
    night(corpus, expect=1)

    write(corpus / "b.ptx", GOOD)
    fixed = night(corpus, expect=0)
    assert statuses(fixed) == {"a.ptx": "known", "b.ptx": "fixed", "c.ptx": "pass"}
    assert groups(fixed) == [("fixed", []), ("known", ["a.ptx"])]
    assert fixed["stats"]["compiled"] == 1

    write(corpus / "a.ptx", OTHER_CRASH)
    changed = night(corpus, expect=1)
    assert statuses(changed) == {"a.ptx": "changed", "b.ptx": "pass", "c.ptx": "pass"}
    assert groups(changed) == [("fixed", []), ("new", ["a.ptx"])]

    write(corpus / "added.ptx", OTHER_CRASH)
    assert statuses(night(corpus, expect=0))["added.ptx"] == "known"

    write(corpus / "c.ptx", OTHER_CRASH)
    regressed = night(corpus, expect=1)
    assert statuses(regressed)["c.ptx"] == "new"
    assert groups(regressed) == [("known", ["a.ptx", "added.ptx", "c.ptx"])]

    write(corpus / "b.ptx", REJECTED)
    assert ("new", ["b.ptx"]) in groups(night(corpus, expect=1))


def test_crashes_stay_known_and_apart_after_a_toolkit_update(tmp_path):
    corpus = make_corpus(tmp_path / "k", {"a.ptx": CRASH, "b.ptx": OTHER_CRASH})
    old = night(corpus, "--cuda", toolkit("12.6.85"), expect=1)
    write(corpus / "added.ptx", OTHER_CRASH)
    new = night(corpus, "--cuda", toolkit("13.2.51"), expect=0)

    assert groups(new) == [("known", ["a.ptx"]), ("known", ["added.ptx", "b.ptx"])]
    assert [group["id"] for group in new["groups"]] == [group["id"] for group in old["groups"]]
    for group in json.loads((tmp_path / "out/history.json").read_text())["groups"]:
        assert len({sighting["stack"] for sighting in group["sightings"]}) == 2


def test_toolkit_update_that_breaks_a_kernel_is_reported(tmp_path):
    corpus = make_corpus(
        tmp_path / "k", {"a.ptx": ptx(".shared .b8 s[65536]; st.volatile.shared.u32 [s], r;")}
    )
    night(corpus, "--cuda", toolkit("12.6.85"), expect=0)
    assert statuses(night(corpus, "--cuda", toolkit("13.0.88"), expect=1)) == {"a.ptx": "new"}
    assert statuses(night(corpus, "--cuda", toolkit("13.2.51"), expect=0)) == {"a.ptx": "known"}


def test_only_what_a_compile_reads_makes_it_run_again(tmp_path):
    files = {"k.cu": '#include "n.h"\n__constant__ char c[N];\n', "second/n.h": "#define N 8\n"}
    corpus = make_corpus(tmp_path / "k", files)
    flags = ["-Ifirst", "-Isecond", "-cubin", "--no-checks"]
    night(corpus, *flags, expect=0)

    moved = shutil.copytree(corpus, tmp_path / "checkout", copy_function=shutil.copyfile)
    write(moved / "unread.h", "")
    assert night(moved, *flags, expect=0)["stats"]["compiled"] == 0
    write(moved / "second/n.h", "#define N 9\n")
    assert night(moved, *flags, expect=0)["stats"]["compiled"] == 1
    write(moved / "first/n.h", '#include "absent.h"\n')
    broken = night(moved, *flags, expect=1)
    assert "absent.h" in broken["groups"][0]["message"]
    write(moved / "first/absent.h", "#define N 1\n")
    assert statuses(night(moved, *flags, expect=0)) == {"k.cu": "fixed"}


@pytest.mark.parametrize("change", [["-O1"], ["--recompile"], ["--timeout", "77"]])
def test_other_flags_or_limits_compile_again(tmp_path, change):
    corpus = make_corpus(tmp_path / "k", {"a.ptx": GOOD})
    night(corpus, expect=0)
    assert night(corpus, *change, expect=0)["stats"]["compiled"] == 1


def test_file_edited_during_its_compile_is_not_trusted(tmp_path):
    corpus = make_corpus(tmp_path / "k", {"a.ptx": ptx(note="EDIT")})
    broken = write(tmp_path / "broken", REJECTED)
    script = f'grep -q EDIT "$input" && sleep 0.1 && exec cp {broken} {corpus}/a.ptx'
    cuda = stand_in(tmp_path / "cuda", script)
    night(corpus, "--cuda", cuda, expect=0)
    assert statuses(night(corpus, "--cuda", cuda, expect=1)) == {"a.ptx": "new"}


def test_flaky_kernel_is_no_news_and_is_tried_until_steady(tmp_path):
    corpus = make_corpus(tmp_path / "k", {"a.ptx": ptx(note="FLAKY")})
    crash = write(tmp_path / "crash", CRASH)
    script = f'grep -q FLAKY "$input" && mkdir {tmp_path}/once 2>&- && set -- -arch=sm_80 {crash}'
    cuda = stand_in(tmp_path / "cuda", script)

    seen = [statuses(night(corpus, "--cuda", cuda, expect=0))["a.ptx"] for _ in range(7)]
    assert seen == ["flaky"] * 5 + ["fixed", "pass"]


def test_memory_findings_are_new_once_and_survive_moving(tmp_path):
    source = "void f(char *to) {\n  int size = 1;\n  memcpy(to, &size, 8);\n}\n"
    corpus = make_corpus(tmp_path / "k", {"k.cu": source})

    def findings(expect, *more):
        found = night(corpus, "-ptx", *more, expect=expect)["findings"]
        return [(finding["status"], finding["id"], finding["line"]) for finding in found]

    assert findings(1) == [("new", "overread", 3)]
    assert findings(0, "--no-checks") == []
    assert findings(0) == [("known", "overread", 3)]
    results = json.loads((tmp_path / "out/night.sarif").read_text())["runs"][0]["results"]
    assert [(r["ruleId"], r["baselineState"]) for r in results] == [("overread", "unchanged")]
    write(corpus / "k.cu", "\n" + source)
    assert findings(0) == [("known", "overread", 4)]
    write(corpus / "k.cu", source.replace("8", "4"))
    assert findings(0) == [("fixed", "overread", 4)]


def test_each_group_is_reduced_once(tmp_path):
    corpus = make_corpus(tmp_path / "k", {"large.ptx": CRASH + "\n" * 9, "small.ptx": CRASH})
    assert night(corpus, expect=1)["groups"][0]["reduction"] == "pending"

    first = ptxbisect("corpus", corpus, "--out", "out", "--reduce-only", "--format", "json")
    (group,) = json.loads(first.stdout)["groups"]
    folder = tmp_path / "out" / group["folder"]
    assert group["reduction"] == "done" and "reducing small.ptx" in first.stderr
    assert report_of(folder)["failure"]["kind"] == "crash"
    ptxbisect("verify", folder)
    assert f'href="{group["folder"]}/repro.ptx"' in (tmp_path / "out/index.html").read_text()

    before = snapshot(folder)
    assert "reducing" not in ptxbisect("corpus", corpus, "--out", "out").stderr
    assert snapshot(folder) == before


def test_reductions_past_the_budget_wait_for_the_next_night(tmp_path):
    corpus = make_corpus(tmp_path / "k", {"a.ptx": CRASH, "b.ptx": REJECTED})
    arguments = ["--out", "out", "--reduce-only", "--format", "json", "--time-limit", "0.001"]
    first = json.loads(ptxbisect("corpus", corpus, *arguments, expect=1).stdout)
    assert first["groups"][1]["reduction"] == "pending"
    second = json.loads(ptxbisect("corpus", corpus, *arguments[:-2]).stdout)
    assert [group["reduction"] for group in second["groups"]] == ["done", "done"]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_killed_night_loses_nothing_and_resumes(tmp_path, how):
    corpus = make_corpus(tmp_path / "k", {"a.ptx": CRASH})
    hold, reached = write(tmp_path / "hold", ""), tmp_path / "reached"
    script = f'grep -q HOLD "$input" && [ -e {hold} ] && touch {reached} && exec sleep 600'
    cuda = stand_in(tmp_path / "cuda", script)
    night(corpus, "--cuda", cuda, expect=1)
    history = (tmp_path / "out/history.json").read_bytes()

    make_corpus(corpus, {"b.ptx": REJECTED, "c.ptx": ptx(note="HOLD")})
    with start(corpus, "--cuda", cuda, "-j1") as killed:
        wait_for(reached.exists)
        killed.send_signal(how)
    assert killed.returncode == -how
    assert (tmp_path / "out/history.json").read_bytes() == history

    hold.unlink()
    with open(tmp_path / "out/results.jsonl", "a") as journal:
        journal.write('{"key":"torn in the mid')
    resumed = night(corpus, "--cuda", cuda, expect=1)
    assert statuses(resumed) == {"a.ptx": "known", "b.ptx": "new", "c.ptx": "pass"}
    assert (resumed["night"], resumed["stats"]["compiled"]) == (2, 1)


def test_two_runs_on_one_history_take_turns(tmp_path):
    corpus = make_corpus(tmp_path / "k", {"a.ptx": CRASH, "b.ptx": ptx(note="HOLD")})
    hold, reached = write(tmp_path / "hold", ""), tmp_path / "reached"
    script = f'grep -q HOLD "$input" && touch {reached} && while [ -e {hold} ]; do sleep 0.05; done'
    cuda = stand_in(tmp_path / "cuda", script)

    with start(corpus, "--cuda", cuda) as first:
        wait_for(reached.exists)
        with start(corpus, "--cuda", cuda) as second:
            said = second.stderr.readline()
            hold.unlink()
            second.communicate()
        first.communicate()
    assert "waiting for another run" in said
    assert (first.returncode, second.returncode) == (1, 0)
    nights = json.loads((tmp_path / "out/history.json").read_text())["nights"]
    assert [(n["night"], n["new"], n["known"]) for n in nights] == [(1, 1, 0), (2, 0, 1)]


def test_hanging_runaway_and_unreadable_kernels_cost_only_themselves(tmp_path):
    runaway = ptx("red.async.release.sys.global.add.u32 [a], r, [r];")
    files = {
        "hang.ptx": ptx(note="SPIN"),
        "runaway.ptx": runaway.replace("7.8", "8.7").replace("sm_80", "sm_100"),
        "binary.ptx": b"\x7fELF\0\0\xff",
        "empty.ptx": "",
        "marked.ptx": b"\xef\xbb\xbf" + GOOD.encode(),
        "too-new.ptx": GOOD.replace("7.8", "99.0"),
        "ok.ptx": GOOD,
    }
    limits = {"hang.ptx": {"timeout": 0.5}, "runaway.ptx": {"memory_mb": 150}}
    corpus = make_corpus(tmp_path / "k", files, {"kernels": limits})
    os.mkfifo(corpus / "pipe.ptx")
    (corpus / "loop").symlink_to(corpus)
    cuda = stand_in(tmp_path / "cuda", 'grep -q SPIN "$input" && while :; do :; done')

    report = night(corpus, "--cuda", cuda, expect=1)
    assert statuses(report) == {**dict.fromkeys(files, "new"), "ok.ptx": "pass"}
    failures = {cell["kernel"]: cell["failure"] for cell in report["compiles"]}
    assert (failures["hang.ptx"]["kind"], failures["runaway.ptx"]["kind"]) == ("hang", "memory")
    assert "byte order mark" in failures["marked.ptx"]["message"]
    assert "binary" in failures["binary.ptx"]["message"]
    night(corpus, "--cuda", cuda, expect=0)


def test_sick_machine_is_not_news_and_fixes_nothing(tmp_path):
    corpus = make_corpus(tmp_path / "k", {"a.ptx": REJECTED, "b.ptx": GOOD})
    sick = tmp_path / "sick"
    crash = write(tmp_path / "crash", CRASH)
    cuda = stand_in(
        tmp_path / "cuda", f'[ -e {sick} -a "$input" != /dev/null ] && set -- -arch=sm_80 {crash}'
    )
    night(corpus, "--cuda", cuda, expect=1)

    sick.touch()
    report = night(corpus, "--cuda", cuda, "--recompile", expect=3)
    assert set(statuses(report).values()) == {"unknown"}
    sick.unlink()
    assert statuses(night(corpus, "--cuda", cuda, expect=0)) == {"a.ptx": "known", "b.ptx": "pass"}


def test_a_copy_that_only_a_header_names_is_still_checked(tmp_path):
    files = {
        "k.cu": '#include "put.h"\nvoid f(char *to) {\n  int size = 1;\n  put(to, &size);\n}\n',
        "put.h": "inline void put(char *to, const void *from) { memcpy(to, from, 8); }\n",
    }
    report = night(make_corpus(tmp_path / "k", files), "-ptx", expect=1)
    assert [(finding["id"], finding["line"]) for finding in report["findings"]] == [("overread", 4)]


def test_a_bug_that_many_kernels_meet_costs_one_health_check(tmp_path):
    corpus = make_corpus(tmp_path / "k", {"a.ptx": CRASH, "b.ptx": CRASH, "c.ptx": OTHER_CRASH})
    cuda = stand_in(tmp_path / "cuda", f'echo "${{input##*/}}" >>{tmp_path}/seen')
    night(corpus, "--cuda", cuda, "-j1", expect=1)
    seen = (tmp_path / "seen").read_text().split()
    assert (seen.count("good.ptx"), seen.count("b.ptx")) == (2, 2)


def test_merged_shards_equal_a_single_run(tmp_path):
    texts = [CRASH, OTHER_CRASH, REJECTED, GOOD]
    corpus = make_corpus(tmp_path / "k", {f"{n}.ptx": texts[n % 4] for n in range(8)})
    single = night(corpus, out="single", expect=1)
    for shard in (1, 2, 3):
        checkout = shutil.copytree(corpus, tmp_path / f"checkout{shard}")
        ptxbisect("corpus", checkout, "--shard", f"{shard}/3", "--out", f"parts/{shard}")
    merged = night(corpus, "--merge", "parts", expect=1)

    assert merged["stats"]["compiled"] == 0
    assert merged["compiles"] == single["compiles"] and groups(merged) == groups(single)

    shutil.rmtree(tmp_path / "parts/2")
    write(corpus / "0.ptx", GOOD)
    stale = night(corpus, "--merge", "parts", out="other", expect=1)
    assert statuses(stale) == {**statuses(single), "0.ptx": "pass"}


def test_cron_line_prints_only_news(tmp_path):
    make_corpus(tmp_path / "kernels", {"a.ptx": ""})
    line = (ROOT / "docs/nightly/crontab").read_text().splitlines()[-1].split(maxsplit=5)[5]
    path = f"{BINARY.parent}:{toolkit() / 'bin'}:{os.environ['PATH']}"
    mails = [run("sh", "-c", line, env={"HOME": str(tmp_path), "PATH": path}) for _ in range(2)]
    assert "a.ptx is empty" in mails[0].stdout
    assert mails[1].stdout + mails[1].stderr == ""


def test_history_of_format_1_is_still_read(tmp_path):
    write(tmp_path / "out/history.json", (ROOT / "tests/data/history-format-1.json").read_text())
    corpus = make_corpus(tmp_path / "k", {"crash.ptx": CRASH, "rejected.ptx": GOOD, "ok.ptx": GOOD})
    report = night(corpus, expect=0)
    assert statuses(report) == {"crash.ptx": "known", "ok.ptx": "pass", "rejected.ptx": "fixed"}
    assert report["night"] == 3


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("history.json", '{"format": 2}', "has format 2"),
        ("history.json", '{"format": 1, "nig', "not valid JSON"),
        ("history.json", '{"format": 1, "nights": [], "kernels": {}, "groups": [7]}', "damaged"),
        ("results.jsonl", '{"format": 2}\n', "has format 2"),
    ],
)
def test_newer_or_damaged_history_is_refused_and_kept(tmp_path, name, text, message):
    corpus = make_corpus(tmp_path / "k", {"a.ptx": GOOD})
    write(tmp_path / "out/corpus.lock", "")
    stored = write(tmp_path / "out" / name, text)
    assert message in ptxbisect("corpus", corpus, "--out", "out", expect=2).stderr
    assert stored.read_text() == text


def test_a_header_that_only_has_include_asks_about_is_noticed(tmp_path):
    source = '#if !__has_include("config.h")\n#error not configured\n#endif\n'
    corpus = make_corpus(tmp_path / "k", {"a.cu": source})
    arguments = [corpus, "--no-checks", "--cuda", toolkit(), "-ptx"]
    write(corpus / "config.h", "")
    assert statuses(night(*arguments, expect=0)) == {"a.cu": "pass"}
    (corpus / "config.h").unlink()
    assert statuses(night(*arguments, expect=1)) == {"a.cu": "new"}
