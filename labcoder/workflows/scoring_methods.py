"""What a report's methods section says about scorers and adapted bases."""

from statistics import mean

from labcoder.domain.phrases import count, quoted
from labcoder.domain.runs import Family, Run, Switch
from labcoder.stats.scoring import LEAST_QWK, MIN_ANSWERS_TO_FLAG, MOST_DROP, MOST_SMD
from labcoder.study.scoring import adaptations
from labcoder.study.store import Study

REFERENCES = (
    "Cohen, J. (1968). Weighted kappa. Psychological Bulletin, 70(4), 213–220.",
    "Latif, E., Lee, G.-G., Neumann, K., Kastorff, T., & Zhai, X. (2024). G-SciEdBERT: A "
    "contextualized LLM for science assessment tasks in German. arXiv:2402.06584.",
    "Williamson, D. M., Xi, X., & Breyer, F. J. (2012). A framework for evaluation and use of "
    "automated scoring. Educational Measurement: Issues and Practice, 31(1), 2–13.",
)
CRITERIA = (
    "Agreement is quadratic weighted kappa (QWK; Cohen, 1968) on each item’s declared scale, "
    "over the answers of all test folds together. "
    f"After Williamson et al. (2012), an item or a group of at least {MIN_ANSWERS_TO_FLAG} answers "
    f"was flagged for a QWK under {LEAST_QWK:.2f}, for one more than {MOST_DROP:.2f} below that "
    f"between blind raters, or for a standardised mean difference beyond {MOST_SMD:.2f}. Scorers "
    "were compared by a paired t-test over items."
)
_RIDGE = "a ridge regression for each item on an answer’s length and its runs of 2 to 5 letters"


def scorer_recipe(run: Run) -> str:
    corrected, fits = run.spelled_fits
    spelling = "Spelling was not corrected."
    if corrected:
        share = "" if corrected == fits else f" in the {corrected} of {fits} fits where that helped"
        spelling = f"Spelling was corrected in the model’s input{share}."
    cuts = "The likeliest level was the score."
    if run.settings.recommended:
        cuts = (
            "Cut-points and confidences were fitted to the scores of answers that the weights had "
            "not learned from, outside the test data."
        )
    kept = "The first trial’s scorers were kept for new answers."
    return " ".join([_model(run), cuts, spelling, kept, *run.resources.notices])


def adapted_base(study: Study, run: Run) -> str:
    """Empty, or sentences with a space at their end."""
    if not run.base_documents:
        return ""
    text = f"{run.base} was adapted to the study’s text by masked-language training"
    if own := adaptations(study).get(run.settings.base):
        answers = f", among them the answers to {quoted(own.items, 60)}" if own.items else ""
        text += (
            f" of {own.base}, for {count(own.epochs, 'epoch')} on {count(own.texts, 'text')}"
            f"{answers}; held-out loss went from {own.loss_before:.2f} to {own.loss_after:.2f}"
        )
    return f"{text}. No text that it had seen was evaluated on. "


def _model(run: Run) -> str:
    own = run.settings
    if not own.model.family and own.recommended:
        return f"The scorer was {_RIDGE}, learned from training and validation answers together."
    if not own.model.family:
        return "Each level of each item had a logistic regression on the presence of lemmas."
    how = "in full" if own.model.family is Family.BERT else f"with LoRA (rank {own.lora_rank})"
    steps = (
        f"for {count(own.epochs or 0, 'epoch')} in batches of {own.batch_size} at a rate of "
        f"{own.learning_rate:g}"
    )
    if own.recommended:
        share = mean(t.linear_share or 0 for each in run.tunings.values() for t in each)
        return (
            f"{run.base} was fine-tuned {how} on all items at once, {steps}, with an ordinal head "
            f"for each. It was blended with {_RIDGE}, to which validation gave {share:.0%}."
        )
    briefed = " An instruction, the task and scored examples preceded each answer."
    return (
        f"As in Latif et al. (2024), {run.base} was fine-tuned {how} for each item, with a linear "
        f"layer and cross-entropy, {steps}.{briefed * (own.task_in_input is Switch.ON)}"
    )
