"""A methods section, the codebook and the references, written from what was really run."""

from collections.abc import Sequence
from statistics import mean

import labcoder
from labcoder.domain.codes import UNREAD
from labcoder.domain.codings import View
from labcoder.domain.phrases import count, figure
from labcoder.domain.runs import Family, ModelKind, Run, Switch, wastes_validation
from labcoder.figures.prevalence import Way, assumption
from labcoder.formats.word_report import Block, Heading, Text
from labcoder.stats.findings import RunPrevalence
from labcoder.study import codebook, coders, codings, samples
from labcoder.study.documents import layout
from labcoder.study.settings import settings
from labcoder.study.store import Study
from labcoder.workflows.agreement import agreement
from labcoder.workflows.hold_out import hold_out_use
from labcoder.workflows.scoring_methods import CRITERIA, REFERENCES, adapted_base, scorer_recipe

_ALWAYS = (
    "Angelopoulos, A. N., Duchi, J. C., & Zrnic, T. (2023). PPI++: Efficient prediction-powered "
    "inference. arXiv:2311.01453.",
    "Cohen, J. (1960). A coefficient of agreement for nominal scales. Educational and "
    "Psychological Measurement, 20(1), 37–46.",
    "Fussell, R. K., Flynn, M., Damle, A., Fox, M. F. J., & Holmes, N. G. Comparing large language "
    "models for supervised analysis of students’ lab notes.",
    "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. "
    "Journal of the American Statistical Association, 22(158), 209–212.",
)
_NEVER_REFITTED = ("0.2.0", "0.3.0")
"""The versions whose runs, still in studies, learned from their training documents alone."""
_WORDS_ONLY = (*_NEVER_REFITTED, "0.4.0")
"""Those whose bag of words read neither openings nor letters."""
_OF_FAMILY = {
    Family.BERT: "Devlin, J., Chang, M.-W., Lee, K., & Toutanova, K. (2019). BERT: Pre-training of "
    "deep bidirectional transformers for language understanding. NAACL-HLT, 4171–4186.",
    Family.LLAMA: "Hu, E. J., et al. (2022). LoRA: Low-rank adaptation of large language models. "
    "ICLR.",
}


def methods_section(
    study: Study, runs: Sequence[Run], results: Sequence[RunPrevalence]
) -> list[Block]:
    blocks: list[Block] = [Heading("Methods"), Text(_data(study), "Data.")]
    blocks.append(Text(_hand_coding(study), "Hand coding."))
    if runs:
        blocks.append(Text(_testing(study), "Testing."))
        blocks += [Text(_run(study, run), f"{run.title}.") for run in runs]
        blocks += [
            Text(text, f"Prompt of {run.name} for {run.codes[code]}.")
            for run in runs
            for code, text in run.prompts.items()
        ]
        blocks += [Text(CRITERIA, "Judging scorers.")] * any(run.settings.scorer for run in runs)
        blocks.append(Text(_prevalence(study, results), "Prevalence."))
    return blocks


def codebook_section(study: Study) -> list[Block]:
    blocks: list[Block] = [Heading("Codebook")]
    for code in codebook.codes(study).values():
        about = f"Levels: {', '.join(code.levels)}. Revision {code.revision}."
        blocks += [Heading(code.name, 2), Text(about)]
        parts = vars(code.wording).items()
        blocks += [Text(text, f"{name.capitalize()}.") for name, text in parts if text]
    for item in codebook.items(study).values():
        parts = {
            "Task.": item.task,
            "Rubric.": item.rubric,
            "Scale.": ", ".join(item.levels),
        }.items()
        blocks += [Heading(item.name, 2), *(Text(text, name) for name, text in parts if text)]
    return blocks


def references_section(runs: Sequence[Run]) -> list[Block]:
    trained = (run.settings.model for run in runs if run.settings.model is not ModelKind.FEW_SHOT)
    cited = {_OF_FAMILY[model.family] for model in trained if model.family}
    cited.update(REFERENCES if any(run.settings.scorer for run in runs) else ())
    always = _ALWAYS if runs else _ALWAYS[1:2]
    return [Heading("References"), *map(Text, sorted({*always, *cited}))]


def _data(study: Study) -> str:
    rows, left_out = layout(study), int((~layout(study).counted).sum())
    text = (
        f"The study holds {count(len(rows.spans), 'document')} with "
        f"{count(int(rows.counted.sum()), rows.unit)}, analysed with labcoder "
        f"{labcoder.__version__}."
    )
    origins = " or a ".join(settings(study).left_out)
    return text + (f" A further {left_out:,} from a {origins} were left out." if left_out else "")


def _hand_coding(study: Study) -> str:
    rows, (started, finished) = layout(study), codings.coded_documents(study)
    parts = [
        f"{count(len(coders.coders(study)), 'coder')} coded {count(len(started), 'document')}, "
        f"{len(finished):,} of them in full."
    ]
    for draw in samples.draws(study):
        by = f", stratified by {' and '.join(draw.by)}" if draw.by else ""
        parts.append(
            f"{len(draw.drawn):,} of {len(draw.strata):,} were drawn at random{by} "
            f"(seed {draw.seed})."
        )
    for own in agreement(study):
        read = rows.counted & (codings.labels(study, own.code, View.FINAL) != UNREAD)
        pairs = [
            f"{figure(pair.kappa)} on {count(pair.n, layout(study).unit)}"
            for pair in own.pairs
            if pair.n
        ]
        text = f"{own.code.name} was judged in {count(int(read.sum()), layout(study).unit)}"
        if not pairs:
            parts.append(f"{text}, none of them by two coders.")
            continue
        parts.append(
            f"{text}. Between blind coders, Cohen’s (1960) kappa was {' and '.join(pairs)}; "
            f"{count(own.open_disagreements, 'disagreement')} kept the primary coder’s label."
        )
    return " ".join(parts)


def _testing(study: Study) -> str:
    team = settings(study).team_attribute
    given = any(place.given for place in samples.placements(study).values())
    return (
        "All splits were by document"
        + (", and followed the imported table’s where it gave one. " if given else ". ")
        + f"In drawn splits, copies{f' and documents of one {team}' if team else ''} stayed on one "
        f"side. Nothing was fitted or tuned on the hold-out. {hold_out_use(study).statement}"
    )


def _run(study: Study, run: Run) -> str:
    own, used = run.settings, run.resources
    sizes = [
        round(mean(len(getattr(t, part)) for t in run.trials))
        for part in ("training", "validation", "test")
    ]
    tested = f"the hold-out of {count(len(run.hold_out), 'document')}"
    if own.folds:
        tested = f"its own fold of about {count(sizes[2], 'document')}"
    how = scorer_recipe(run) if own.scorer else f"{_recipe(run)} {_decisions(run)}"
    versions = ", ".join(f"{name} {number}" for name, number in used.versions.items())
    return (
        f"{how} {adapted_base(study, run)}There {'was' if len(run.trials) == 1 else 'were'} "
        f"{count(len(run.trials), 'trial')} (seed {own.seed}), each with about "
        f"{count(sizes[0], 'document')} for training and {sizes[1]:,} for validation, and tested "
        f"on {tested}. It ran on {run.finished[:10]} ({used.device}; {versions})."
    )


def _recipe(run: Run) -> str:
    own = run.settings
    terms = "lemmas, their pairs, the first five lemmas and character 4-grams"
    if run.resources.versions.get("labcoder") in _WORDS_ONLY:
        terms = "lemmas and their pairs"
    linear = f"a logistic regression on tf-idf weights of {terms} (C = {own.inverse_penalty:g})"
    if not own.model.family:
        if own.recommended:
            return f"The model was {linear}."
        return (
            "As in Fussell et al., the presence of each lemma in a sentence went into a logistic "
            f"regression with balanced classes (C = {own.inverse_penalty:g}); simplemma lemmatised."
        )
    base = f"{run.base}, loaded in 4 bits," if own.four_bit is Switch.ON else run.base
    if own.model is ModelKind.FEW_SHOT:
        return (
            f"As in Fussell et al., {base} was not trained but shown a prompt, "
            f"{count(run.labelled, 'example')} and each sentence. Yes or no among the first three "
            "words of its likeliest reply decided."
        )
    how = "fine-tuned in full"
    if own.model.family is Family.LLAMA:
        how = (
            f"fine-tuned with LoRA (Hu et al., 2022; rank {own.lora_rank}, alpha {own.lora_alpha}, "
            f"dropout {own.lora_dropout:g})"
        )
    cited = " (Devlin et al., 2019)" if own.model.family is Family.BERT else ""
    rate = f"{own.learning_rate:g}"
    if (spread := own.rate_spread) != 1:
        rate += (
            f" (in the last layer; {own.learning_rate * spread:g} in the head, and falling by "
            f"layer to {own.learning_rate / spread:g} in the embeddings)"
        )
    steps = (
        f"{count(own.epochs or 0, 'epoch')} in batches of {own.batch_size} sentences, with AdamW "
        f"at a rate of {rate} and weight decay {own.weight_decay:g}"
    )
    if own.recommended:
        kind = f"BERT-like{cited} model" if cited else "model"
        return (
            f"The {kind} {base} was {how} on all codes at once, for at most {steps}. The "
            f"weights with the lowest validation loss were kept, and blended with {linear}."
        )
    after = " after a prompt" if own.model is ModelKind.PROMPTED else ""
    return (
        f"As in Fussell et al., {base}{cited} was {how} for each code, reading each sentence "
        f"alone{after}, for {steps}. Batches were balanced."
    )


def _decisions(run: Run) -> str:
    parts = []
    if run.tunings:
        each = [tuning for own in run.tunings.values() for tuning in own]
        parts.append(
            f"Neighbouring sentences and the position were read in {sum(t.context for t in each)} "
            f"of {len(each)} fits of a code. Outputs were calibrated, and thresholds chosen for "
            "kappa, on validation data."
        )
        version = run.resources.versions.get("labcoder")
        if wastes_validation(run.trials) and version not in _NEVER_REFITTED:
            parts.append("The regression was then refitted on training and validation data.")
    elif run.settings.model is not ModelKind.FEW_SHOT:
        parts.append("The recipe’s threshold is 0.5.")
    for code, value in run.thresholds.items():
        parts.append(f"For {run.codes[code]}, the researchers set the threshold to {value:.2f}.")
    return " ".join([*parts, *run.resources.notices])


def _prevalence(study: Study, results: Sequence[RunPrevalence]) -> str:
    groups = [group for result in results for group in result.groups.values()]
    text = (
        "A document’s value is the fraction of its sentences with a code, and a group’s is the "
        "mean over its documents. It was estimated by prediction-powered inference (Angelopoulos "
        "et al., 2023): the mean of the randomly drawn hand-coded documents, adjusted by how the "
        "model’s mean output for all documents differs from that for those. A hand-coded "
        "document’s output came only from trials that were neither trained nor tuned on it. Strata "
        "were combined by their share of the documents. Intervals use Student’s t, or Wilson’s "
        "(1927) form on the effective sample size for values under 0.25 or over 0.75. "
        f"{assumption(Way.ESTIMATE, max(results, key=lambda result: result.imported))} "
        "For a difference the variances were added, with Welch’s degrees of freedom, and "
        "Bonferroni’s rule was applied over the pairs of groups."
    )
    if settings(study).team_attribute:
        text += " Variances are those of resampling whole teams."
    if any(group.uses_hold_out for group in groups):
        text += (
            " For unchecked documents the correction of Fussell et al. stood in, with a bootstrap "
            "over documents; it assumes that the model errs there as it does on the hold-out."
        )
    return text
