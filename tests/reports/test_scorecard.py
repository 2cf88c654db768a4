import io

from made_results import book, finding

from trigcore.document import Document
from trigcore.evaluation import Evaluation
from trigcore.readers.corpora.labelled import LabelledWork
from trigcore.reports.scorecard import write_scorecard


def test_possible_is_counted_beside_the_warnings_and_not_among_them(tagger):
    evaluation, death, none = Evaluation(tagger.bundle), frozenset(["death"]), frozenset()
    warned, doubted = book("A", finding("death")), book("B", possible=[finding("death")])
    cases = [(death, none, warned), (death, none, doubted), (none, none, doubted)]
    for labels, unsure, result in [*cases, (none, death, doubted), *[(death, none, book("C"))] * 2]:
        evaluation.add(LabelledWork(Document("work", ()), labels, unsure, {}), result)
    table = io.StringIO()
    write_scorecard(evaluation, table)
    rows = {row[0]: row[1:] for row in map(str.split, table.getvalue().splitlines()) if row}
    figures = dict(zip(rows["label"], rows["death"], strict=True))
    assert [figures[name] for name in ("warned", "recall")] == ["1", "0.250"]
    assert [figures[name] for name in ("possible", "+recall")] == ["2", "0.500"]
