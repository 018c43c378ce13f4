import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import benchmark
from benchmarks import publish, results, sizes
from benchmarks.results import Result

PAGE, README = (it.read_text("utf-8") for it in (publish.PAGE, publish.README))
QUOTA = "20 runs under a quota of one CPU", "One thread"


def result(work, peer, ratio="1.23"):
    row = f"| {work} | {peer} | **{ratio}** | 1.20 to 1.30 | 5.00 ms | 4.00 ms |"
    return Result(row, "sizes", "abc1234", "trees", "an abacus", "Python 3.11.2")


WHOLE = [result(*key) for key in publish.rows(PAGE)]


def test_the_readme_has_the_pages_ratios():
    copies = publish.rows(README)
    assert copies
    assert copies == {key: publish.rows(PAGE)[key][:1] for key in copies}


def test_the_chart_has_the_pages_ratios():
    chart = ElementTree.parse(publish.PAGE.with_suffix(".svg"))
    texts = [it.text for it in chart.iterfind(".//{*}text")]
    drawn = {it for it in zip(texts, texts[1:], texts[2:]) if re.fullmatch(r"\d+\.\d+", it[2])}
    rows = publish.rows(PAGE.replace("`", ""))
    assert drawn
    assert drawn <= {(*key, figures[0].strip("*")) for key, figures in rows.items()}


def test_publishing_writes_the_newest_results_and_their_source():
    key = next(iter(publish.rows(README)))
    outdated = result(*key, "9.99")._replace(code="older trees")
    renamed = result("An old name", "Peer")._replace(code="older trees")
    page, readme = publish.updated(PAGE, README, [outdated, renamed, *WHOLE])
    figures = ["**1.23**", f"1.20{publish.DASH}1.30", "5.00 ms"]
    assert publish.rows(page) == dict.fromkeys(publish.rows(PAGE), figures)
    assert publish.rows(readme)[key] == ["**1.23**"]
    assert "\nThe figures are from commit `abc1234`, on an abacus, with Python 3.11.2.\n\n" in page
    assert publish.updated(page, readme, WHOLE) == (page, readme)


def test_a_row_that_needs_a_cgroup_keeps_no_old_figure_and_can_be_filled_later():
    page, _ = publish.updated(PAGE, README, [it for it in WHOLE if it != result(*QUOTA)])
    assert publish.rows(page)[QUOTA] == ["Needs a cgroup", "", ""]
    assert publish.updated(page, README, WHOLE) == publish.updated(PAGE, README, WHOLE)


@pytest.mark.parametrize(
    ("first", "reason"),
    [
        ([], "Not measured: A SmolLM2 token"),
        ([WHOLE[0], result("New work", "Peer")], "not on the page: New work"),
        ([WHOLE[0]._replace(code=None)], "uncommitted code: sizes"),
        ([WHOLE[0]._replace(code="other trees")], "other code than the newest row: sizes"),
        ([WHOLE[0]._replace(machine="a slide rule")], "another machine: sizes"),
        ([WHOLE[0]._replace(versions="Python 3.9.0")], "other versions: sizes"),
    ],
)
def test_results_that_do_not_belong_together_are_refused(first, reason):
    with pytest.raises(SystemExit, match=reason):
        publish.updated(PAGE, README, [*first, *WHOLE[1:]])


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    for folder in results.PRODUCT:
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "code.py").touch()
    for command in ("init", "add .", "-c user.name=A -c user.email=a@example.com commit -m First"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True)
    monkeypatch.setattr(results, "ROOT", tmp_path)
    monkeypatch.setattr(results, "FILE", tmp_path / "kept.jsonl")
    return tmp_path


def test_only_changes_to_the_product_count_as_uncommitted(checkout):
    (checkout / "notes.md").touch()
    assert results.product_code()
    (checkout / "devmem" / "new.py").touch()
    assert results.product_code() is None


@pytest.mark.parametrize(("options", "count"), [([], 1), (["--rounds=2"], 0)])
def test_a_run_keeps_its_rows_unless_it_is_cut_short(options, count, checkout, monkeypatch):
    monkeypatch.setattr(sizes, "SIZES", {"32 KiB": 15})
    monkeypatch.setattr(benchmark, "_SECONDS_PER_CASE", 0)
    monkeypatch.setattr(sys, "argv", ["benchmark.py", "--keep", "sizes", *options])
    assert benchmark.main() == 0
    kept = [(*publish.rows(it.row), it.code) for it in results.kept()]
    assert kept == [(("An input of 32 KiB", "`run`"), results.product_code())] * count
