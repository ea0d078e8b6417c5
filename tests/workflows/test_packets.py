import gzip
import json
import shutil
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from labcoder.domain.codes import CodeKind, Wording
from labcoder.domain.documents import Language
from labcoder.domain.errors import UserError
from labcoder.formats import packets as packet_files
from labcoder.study import codings
from labcoder.study.codebook import codes
from labcoder.study.documents import layout, texts
from labcoder.study.folder import open_study
from labcoder.workflows import packets
from labcoder.workflows.agreement import agreement
from labcoder.workflows.assistance import set_hold_out_aside
from labcoder.workflows.codebook import add_code, merge_codes, rename_level, update_code
from labcoder.workflows.coding import CodingSession
from labcoder.workflows.importing import remove_documents
from labcoder.workflows.merging import merge, preview
from labcoder.workflows.notes import set_example, write_memo
from labcoder.workflows.recutting import split
from labcoder.workflows.revisions import outdated_labels
from labcoder.workflows.rounds import Source, find_coder, start_round
from labcoder.workflows.route import Scope
from labcoder.workflows.sampling import draw_sample
from labcoder.workflows.settling import Settling
from labcoder.workflows.studies import add_coder, create_study
from tests.notes import import_rows
from tests.teams import code_as, contents, fill, opinion


def prepare(study, *team):
    fill(study)
    round_ = start_round(study, ["First", *team], 4, Source.NEW, seed=1)
    code_as(study, "First")
    return round_


def send(study, name):
    coder, path = find_coder(study, name), study.folder.parent / f"for {name}.labpacket"
    packets.send(study, coder, packets.waiting_documents(study, coder, Scope.ROUNDS), path)
    return path


def laptop(study, name):
    return open_study(packets.open_packet(send(study, name), study.folder.parent / "laptop"))


def reply(theirs, name):
    packets.send_back(theirs, path := theirs.folder.parent / f"{name}.labpacket")
    return path


@pytest.fixture
def returned(study):
    prepare(study, "Second")
    with laptop(study, "Second") as theirs:
        code_as(theirs, "Second")
        return reply(theirs, "back")


def test_a_round_trip_ends_with_the_labels_and_kappa_of_coding_in_one_study(
    study, returned, tmp_path
):
    merge(study, preview(study, returned))
    with create_study(tmp_path / "one", Language.ENGLISH, "First") as one:
        round_ = prepare(one, "Second")
        code_as(one, "Second")
        assert contents(study) == contents(one)
        shared = [
            t for t, x in zip(texts(one), layout(one).within(round_.documents), strict=True) if x
        ]
        expected = cohen_kappa_score(
            *([opinion(n, t)[0] for t in shared] for n in ("First", "Second"))
        )
        assert 0 < expected < 1
        for own in (study, one):
            assert agreement(own)[0].pairs[0].kappa == pytest.approx(expected)


def test_a_packet_holds_no_label_attribute_memo_or_other_document(study):
    prepare(study, "Second")
    session = CodingSession(study)
    write_memo(study, session.segment, session.coder, "surely a yes")
    set_example(study, session.segment, session.coder, session.codes[0], "yes")
    raw = gzip.decompress(send(study, "Second").read_bytes()).decode()
    assert [text in raw for text in ("surely", "lab 1", "First", "yes: ")] == [False] * 4
    assert sum(text in raw for text in texts(study)) == 16


def test_her_study_is_blind_keeps_the_codebook_and_is_found_again(study):
    prepare(study, "Second")
    path, parent = send(study, "Second"), study.folder.parent / "laptop"
    with open_study(packets.open_packet(path, parent)) as theirs:
        session = CodingSession(theirs)
        assert (session.coder.name, session.labels.max(), session.progress()) == (
            "Second",
            -1,
            (0, 4),
        )
        with pytest.raises(UserError, match="came in a packet"):
            update_code(theirs, replace(session.codes[0], wording=Wording("mine")))
        with pytest.raises(UserError, match="without a model"):
            set_hold_out_aside(theirs)
        code_as(theirs, "Second")
        assert not any(
            t.encode() in gzip.decompress(reply(theirs, "b").read_bytes()) for t in texts(theirs)
        )
        assert theirs.undo() is None
    assert packets.open_packet(path, parent) == theirs.folder
    assert packets.open_packet(send(study, "Second"), parent).name == "for Second (2)"


def test_a_preview_changes_nothing_and_a_merge_can_be_undone_and_repeated(study, returned):
    before, found = contents(study), preview(study, returned)
    assert found.summary == "back.labpacket: 32 labels in 4 documents and 0 memos from Second."
    assert (found.counts.rows[0], found.conflicts) == (["Second", "More", 16, 0], [])
    assert contents(study) == before
    merge(study, found)
    after, steps = contents(study), len(study.undoable)
    merge(study, found)
    assert preview(study, returned).is_empty
    assert (contents(study), len(study.undoable)) == (after, steps)
    study.undo()
    assert contents(study) == before != after
    merge(study, preview(study, returned))
    assert contents(study) == after


def test_a_merge_that_fails_halfway_leaves_nothing(study, returned):
    before, found = contents(study), preview(study, returned)
    broken = replace(found, codings=[*found.codings, replace(found.codings[0], id=1, code=1)])
    with pytest.raises(Exception, match="FOREIGN KEY"):
        merge(study, broken)
    assert contents(study) == before


@pytest.fixture(scope="module")
def deliveries(tmp_path_factory):
    """Five replies from two coders who change their minds, and what the study should then hold."""
    folder, files, expected = tmp_path_factory.mktemp("team"), [], {}
    with create_study(folder / "home", Language.ENGLISH, "First") as study:
        prepare(study, "Second", "Third")
        for name, versions in (("Second", 3), ("Third", 2)):
            with laptop(study, name) as theirs:
                session = code_as(theirs, name)
                for version in range(versions):
                    for row in range(version, 6):
                        session.go_to(row)
                        session.toggle(session.codes[row % 2])
                    write_memo(theirs, session.segment, session.coder, f"{name} {version}")
                    files.append(reply(theirs, f"{name} {version}"))
                said = zip(
                    session.layout.segments.tolist(), session.labels[:, 0].tolist(), strict=True
                )
                expected[name] = dict(said)
        ids = layout(study).segments.tolist()
    return (
        study.folder,
        files,
        {k: [own.get(id_, -1) for id_ in ids] for k, own in expected.items()},
    )


@settings(max_examples=15)
@given(
    st.lists(st.integers(0, 4), max_size=3).flatmap(
        lambda more: st.permutations([*range(5), *more])
    )
)
def test_merges_in_any_order_or_repeated_give_the_same_study(deliveries, tmp_path_factory, order):
    home, files, expected = deliveries
    results = []
    for own in (order, range(5)):
        with open_study(shutil.copytree(home, tmp_path_factory.mktemp("copy") / "s")) as study:
            for index in own:
                merge(study, preview(study, files[index]))
            results.append((contents(study), codings.stored_codings(study)))
    assert results[0] == results[1]
    assert {name: results[0][0]["More", name, True] for name in expected} == expected
    assert results[0][0]["notes"] == [("memo", "Second 2"), ("memo", "Third 1")]


def test_a_changed_definition_is_explained_and_its_labels_listed_as_older(study):
    more, _ = fill(study)
    update_code(study, more := replace(more, wording=Wording("first wording")))
    start_round(study, ["First", "Second"], 4, Source.NEW, seed=1)
    with laptop(study, "Second") as theirs:
        update_code(study, replace(more, wording=Wording("second wording")))
        code_as(theirs, "Second")
        found = preview(study, reply(theirs, "back"))
    assert "definition of “More” has changed since. Its 16 labels" in found.conflicts[0]
    merge(study, found)
    assert outdated_labels(study, codes(study)[more.id], find_coder(study, "Second")).sum() == 16


def test_labels_on_a_removed_document_are_left_out_and_those_for_a_merged_code_count(
    study, returned
):
    remove_documents(study, [CodingSession(study).document])
    merge_codes(study, list(codes(study).values()), "Either")
    found = preview(study, returned)
    assert found.conflicts[0].startswith("Left out: 8 labels on documents that were removed")
    assert "merged into “Either”" in found.conflicts[1]
    merge(study, found)
    assert agreement(study)[0].pairs[0].n == 12


def test_a_level_that_was_dropped_since_is_unread_and_not_her_earlier_choice(study):
    fill(study)
    kind = add_code(study, "Kind", CodeKind.CATEGORY, ["a", "b", "c"])
    start_round(study, ["First", "Second"], 1, Source.NEW, seed=1)
    with laptop(study, "Second") as theirs:
        session = CodingSession(theirs)
        session.set_level(session.codes[2], 0)
        session.set_level(session.codes[2], 2)
        update_code(study, replace(kind, levels=("a", "b")))
        found = preview(study, reply(theirs, "back"))
    assert "no longer has the level “c”" in found.conflicts[0]
    merge(study, found)
    assert max(contents(study)["Kind", "Second", False]) == -1


def test_changes_sent_after_the_comparison_do_not_raise_kappa(study):
    prepare(study, "Second")
    with laptop(study, "Second") as theirs:
        session = code_as(theirs, "Second")
        merge(study, preview(study, reply(theirs, "back")))
        kappa, settling = agreement(study)[0].pairs[0].kappa, Settling(study)
        settling.open()
        for dispute in settling.disputes:
            session.go_to_segment(dispute.segment)
            session.toggle(session.codes[0])
        found = preview(study, reply(theirs, "back"))
    assert "not count for agreement" in found.conflicts[0]
    merge(study, found)
    assert contents(study)["More", "Second", False] == contents(study)["More", "First", False]
    assert agreement(study)[0].pairs[0].kappa == kappa < 1


def test_the_wrong_kind_of_packet_or_another_studys_is_explained(study, returned, tmp_path):
    with pytest.raises(UserError, match="for Second to code"):
        preview(study, tmp_path / "for Second.labpacket")
    with pytest.raises(UserError, match="merge it there"):
        packets.open_packet(returned, tmp_path)
    other = create_study(tmp_path / "other", Language.ENGLISH)
    with other, pytest.raises(UserError, match="another study than “other”"):
        preview(other, returned)


def test_a_cut_altered_oversized_or_newer_file_is_refused(study, returned, monkeypatch):
    whole, path = returned.read_bytes(), returned.with_name("bad.labpacket")
    text = gzip.decompress(whole)
    flipped = whole[:100] + bytes([whole[100] ^ 1]) + whole[101:]
    for content in (b"", b"PK\3\4", whole[:-9], flipped, gzip.compress(text[:-2]), text):
        path.write_bytes(content)
        with pytest.raises(UserError, match="is damaged"):
            preview(study, path)
    path.write_bytes(gzip.compress(text.replace(b'packet":1', b'packet":2')))
    with pytest.raises(UserError, match="newer labcoder"):
        preview(study, path)
    monkeypatch.setattr(packet_files, "MAX_BYTES", 1000)
    with pytest.raises(UserError, match="holds more than"):
        preview(study, returned)


def leaves(value, trail=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 2)):
            yield from leaves(value[key], (*trail, key))
    yield trail


@given(
    st.booleans(), st.integers(0, 999), st.sampled_from([None, -1, 0, 7, 2**70, "", "../x", [], {}])
)
def test_any_one_wrong_value_gives_a_clear_error_or_a_study_that_works(
    deliveries, tmp_path_factory, is_reply, place, value
):
    home, files, _ = deliveries
    source = files[0] if is_reply else home.parent / "for Second.labpacket"
    record = part = json.loads(gzip.decompress(source.read_bytes()))
    trails = list(leaves(record))[:-1]
    *way, last = trails[place % len(trails)]
    for key in way:
        part = part[key]
    part[last] = value
    path = (folder := tmp_path_factory.mktemp("odd")) / "odd.labpacket"
    path.write_bytes(gzip.compress(json.dumps(record, separators=",:").encode()))
    try:
        target = (
            shutil.copytree(home, folder / "s") if is_reply else packets.open_packet(path, folder)
        )
        with open_study(target) as study:
            if is_reply:
                merge(study, preview(study, path))
            assert (CodingSession(study).row is not None, target.parent) == (True, folder)
    except UserError as error:
        refusal = str(error)
        assert "odd.labpacket" in refusal


def test_labels_on_a_sentence_that_was_split_since_are_left_out_and_it_waits_again(study, returned):
    session, second = CodingSession(study), find_coder(study, "Second")
    split(study, session.segment, texts(study)[session.row].index(" "))
    found = preview(study, returned)
    assert found.conflicts[0].startswith("Left out: 2 labels on sentences of “")
    merge(study, found)
    assert packets.waiting_documents(study, second, Scope.ROUNDS) == [session.document]


def test_no_packet_leaves_while_a_name_waits_and_memos_lose_addresses(study):
    prepare(study, "Second")
    with laptop(study, "Second") as theirs:
        session = CodingSession(theirs)
        write_memo(theirs, session.segment, session.coder, "ask kim@example.org")
        merge(study, preview(study, reply(theirs, "back")))
    ((_, memo),) = contents(study)["notes"]
    assert memo.startswith("ask ")
    assert "kim" not in memo
    import_rows(study, [{"document": "late", "text": "My partner Jennifer Lopez held the ruler."}])
    with pytest.raises(UserError, match="for review"):
        send(study, "Second")


def test_labels_in_a_packet_follow_a_category_that_was_renamed_or_merged_since(study):
    zone = add_code(study, "Zone", CodeKind.CATEGORY, ["aim", "own", "misc"])
    fill(study)
    start_round(study, ["First", "Second"], 1, Source.NEW, seed=1)
    with laptop(study, "Second") as theirs:
        session = CodingSession(theirs)
        for level in (0, 1, 2, 0):
            session.set_level(zone, level)
            session.accept()
        path = reply(theirs, "back")
    for old, new in (("aim", "goal"), ("misc", "goal"), ("goal", "purpose")):
        rename_level(study, codes(study)[zone.id], old, new)
    found = preview(study, path)
    merge(study, found)
    assert (codes(study)[zone.id].levels, found.conflicts) == (("purpose", "own"), [])
    assert [x for x in contents(study)["Zone", "Second", True] if x >= 0] == [0, 1, 0, 0]


def test_a_late_change_to_a_merged_codes_part_does_not_raise_its_kappa(study):
    prepare(study, "Second")
    with laptop(study, "Second") as theirs:
        session = code_as(theirs, "Second")
        merge(study, preview(study, reply(theirs, "first")))
        merge_codes(study, list(codes(study).values()), "Either")
        Settling(study).open()
        before = contents(study)
        for row in range(16):
            session.go_to(row)
            session.none_of_these()
        merge(study, preview(study, reply(theirs, "second")))
    after = contents(study)
    assert after["Either", "Second", False] != before["Either", "Second", False]
    assert after["Either", "Second", True] == before["Either", "Second", True]


def test_no_example_shows_a_sentence_that_waits_for_her_or_a_copy_of_it(study):
    rows = [("a", "Same words."), ("b", "same words."), ("c", "For later."), ("d", "Free to show.")]
    import_rows(study, [{"document": name, "text": text} for name, text in rows[2:3]])
    code = add_code(study, "More")
    start_round(study, ["First", "Second"], 1, Source.NEW, seed=1)
    import_rows(study, [{"document": name, "text": text} for name, text in rows if name != "c"])
    for segment in layout(study).segments.tolist():
        set_example(study, segment, find_coder(study, "First"), code, "yes")
    path = study.folder.parent / "out.labpacket"
    packets.send(study, find_coder(study, "Second"), list(layout(study).spans)[1:2], path)
    assert packet_files.read_packet(path).codes[0].wording.examples == "yes: Free to show."


def test_one_packet_that_two_people_coded_is_noticed(study, tmp_path):
    prepare(study, "Second")
    sent, said = send(study, "Second"), []
    for place in ("hers", "hers", "his"):
        with open_study(packets.open_packet(sent, tmp_path / place)) as theirs:
            session = CodingSession(theirs)
            session.go_to(0)
            session.toggle(session.codes[0])
            found = preview(study, reply(theirs, "back"))
        merge(study, found)
        said.append("If anyone but Second filled in this file" in " ".join(found.conflicts))
    assert said == [False, False, True]


def test_only_a_rounds_coders_are_sent_it_and_they_draw_no_sample_from_it(study):
    round_ = prepare(study, "Second")
    with pytest.raises(UserError, match="Third is not a coder of Round 1"):
        packets.waiting_documents(study, add_coder(study, "Third"), round_)
    with laptop(study, "Second") as theirs, pytest.raises(UserError, match="came in a packet"):
        draw_sample(theirs, [], 1, seed=0)
