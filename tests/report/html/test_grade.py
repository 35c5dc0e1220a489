import pytest
from report_html import parse, select, text

from qverdict.exercises import Diagnostic, Grade


@pytest.mark.parametrize(
    ("kind", "verdict"),
    [
        ("result", "✕WRONG"),
        ("invalid", "✕INVALID"),
        ("limit", "≈OVER_LIMIT"),
        ("inconclusive", "?INCONCLUSIVE"),
    ],
)
def test_a_failed_grade_shows_its_verdict_and_its_diagnostic_as_text(kind, verdict):
    found = Diagnostic(
        kind=kind, message="a: <script>", line=4, statement="<img> q;", remedy="Try h."
    )
    page = parse(Grade(diagnostics=(found,))._repr_html_())
    assert text(select(page, "badge")[0]) == verdict
    (shown,) = map(text, select(page, "banner"))
    assert all(part in shown for part in ("a: <script>", "line 4", "<img> q;", "Try h."))


def test_a_passed_grade_draws_its_counts():
    page = parse(Grade(counts={"11": 256, "00": 768})._repr_html_())
    assert text(select(page, "badge")[0]) == "✓PASS"
    assert [name.text for name in page.iter("dt")] == ["00", "11"]
    assert [bar.get("style") for bar in select(page, "second")] == ["width:75.00%", "width:25.00%"]
