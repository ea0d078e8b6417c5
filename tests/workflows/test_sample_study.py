from labcoder.domain.documents import Origin
from labcoder.study.documents import documents, segments
from labcoder.study.folder import open_study
from labcoder.workflows.agreement import agreement
from labcoder.workflows.planning import divide
from labcoder.workflows.sample_study import create_sample


def test_the_sample_is_large_varied_and_ready_to_train(tmp_path):
    with open_study(create_sample(tmp_path / "sample")) as study:
        texts = [s.text for s in segments(study) if s.origin is Origin.BODY]
        assert len(texts) == len(set(texts)) >= 1200
        assert len(documents(study)) >= 40
        assert len({document.attributes["lab"] for document in documents(study).values()}) == 5
        assert [result.pairs[0].documents for result in agreement(study)] == [15, 15]
        assert [(e.problem, e.warning) for e in divide(study).examples.values()] == [("", "")] * 2


def test_each_demo_is_a_fresh_copy():
    assert create_sample() != create_sample()
