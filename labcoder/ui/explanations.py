"""The methods in a few words, one click away from the figures that they give."""

AGREEMENT = """\
Cohen’s kappa is the share of sentences on which two coders agree, less the share on which they \
would agree by chance, scaled so that 1 is perfect agreement and 0 is none beyond chance.

For any number of coders, Fleiss’ kappa and Krippendorff’s alpha do the same. Both can be low for \
a rare code although the coders nearly always agree, so give Gwet’s AC1 beside them. For scores, \
quadratic weighted kappa (QWK) counts a miss by two levels four times as much as a miss by one.

All use only the labels that a coder gave without a model’s help and without seeing another’s. A \
sentence that she has not read is left out, never taken as “no”. Settling changes no figure here.

The 95% intervals come from resampling whole documents 2,000 times. With fewer than ten shared \
documents they take sentences as independent, and so tend to be too narrow."""

TRAINING = """\
About 12% of the coded documents form the hold-out. No model ever learns from them, so they can \
test it. Documents join the hold-out as coding goes on, and never leave it. For a small study, \
cross-validation (under Advanced) tests on all the other coded documents in turn.

Bag of words weighs the words that a sentence has. BERT and LLaMA are language models that also \
read their order. Prompted LLaMA is also told what your codebook says. Few-shot LLaMA is not \
trained at all: it gets the codebook and four examples, and replies yes or no.

The published recipes follow Fussell, Flynn, Damle, Fox and Holmes: one yes/no model for each \
code, which reads each sentence alone and says yes above 0.5. The recommended recipes read the \
neighbouring sentences too, learn all codes at once, and choose their threshold on validation data.

Each trial learns from another part of the documents. Five trials give the narrowest intervals in \
Results, and one trial takes a fifth of the time.

A scale of answers gets a scorer for each item, tested in five folds unless there is a hold-out. \
The published recipe follows Latif and colleagues. The recommended one also uses the order of the \
levels."""

MODELS = """\
Compare and choose on validation data. A recommended model was tuned on it, so it flatters that \
model a little. The hold-out, which nothing has learned from, gives the figures to publish, but \
only as long as you do not choose by it. The report says how many runs were scored on it.

Kappa is the agreement with the coder beyond chance. Precision is the share of the model’s yeses \
that the coder shares, and recall the share of the coder’s that the model finds. AUC is the chance \
that a sentence with the code gets a higher output than one without: 0.5 is guessing. Accuracy is \
high for a rare code even if the model never says yes; balanced accuracy is not.

The intervals come from resampling whole documents 1,000 times. The human band scores one coder \
against another, on random halves of the documents that they share. Without a second coder, the \
words for kappa are those of Landis and Koch (1977).

P1 is how often the model says yes to a sentence with the code, and P2 to one without. If it finds \
the code in a fraction E of sentences, a coder would find it in (E − P2) / (P1 − P2). The sampled \
points check this line.

For scores, quadratic weighted kappa (QWK) counts a miss by two levels four times as much as a \
miss by one. Testing organisations flag a QWK under 0.70, one more than 0.10 below the raters’ \
own, and a mean score that is off by more than 0.15 standard deviations (SMD)."""

RESULTS = """\
A document’s value is the fraction of its sentences with the code, and a group’s is the mean over \
its documents.

The best estimate is prediction-powered. It starts from the documents that were drawn at random \
and coded by hand, and uses the model only to tell whether those happen to be unusual for their \
group. A poor model makes the interval wider, not wrong. Unless you pick runs, it uses the one \
that agrees best with the coder on validation data.

A group with fewer than five such documents is unchecked. The published correction stands in, \
which assumes that the model errs there as it does on the hold-out.

The paper’s figure counts the model’s decisions. Its statistical bar leaves out the model’s \
mistakes, and its grey bar runs to the corrected value. That comes from the hold-out, so showing \
it counts as scoring the runs there.

A difference is clear if its 95% interval excludes zero. Among all pairs the intervals are \
widened, so that they hold together."""
