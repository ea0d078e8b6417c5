"""The methods in a few words, one click away from the figures that they give."""

AGREEMENT = """\
Cohen’s kappa is the share of sentences on which two coders agree, less the share on which they \
would agree by chance, scaled so that 1 is perfect agreement and 0 is none beyond chance.

It uses the sentences that both have judged, and only the labels that each gave without seeing the \
other’s. A sentence that one of them has not read is left out, never taken as “no”.

The 95% interval comes from resampling whole documents 2,000 times. With fewer than ten shared \
documents it comes from the formula of Fleiss, Cohen and Everitt (1969), which takes sentences as \
independent and so tends to be too narrow."""

TRAINING = """\
About 12% of the coded documents form the hold-out. No model ever learns from them, so they can \
test it. Documents join the hold-out as coding goes on, and never leave it.

Each trial divides the other documents afresh, 73% for training and 27% for validation, and trains \
one yes/no model for each code. The spread over trials shows how much depends on luck.

Both models follow Fussell, Flynn, Damle, Fox and Holmes. Bag of words weighs the words that a \
sentence has. BERT is a language model that also reads their order. Each sees one sentence at a \
time, and says yes where its output is above 0.5."""

MODELS = """\
Every figure here is measured on the hold-out: coded documents that no model has learned from.

AUC is the chance that a sentence with the code gets a higher output than one without it: 0.5 is \
guessing and 1 is perfect. Accuracy is the share of sentences on which model and coder agree; for \
a rare code it is high even if the model never says yes. Balanced accuracy averages the agreement \
on sentences with the code and on those without.

The human band scores one coder against another in the same way, on 1,000 random halves of the \
documents that they share. A model inside the band is about as good as a second coder.

P1 is how often the model says yes to a sentence with the code, and P2 to one without. If it finds \
the code in a fraction E of sentences, a coder would find it in (E − P2) / (P1 − P2). The \
sampled points check this line. Their own fitted line is always a little flatter, as chance moves \
each sample."""

RESULTS = """\
For each document, labcoder takes the fraction of sentences in which the model finds the code. A \
bar is the mean of those fractions over a group’s documents.

The statistical bar is one standard error of that mean. It shows how much documents differ, and \
leaves out the model’s mistakes: it is not a 95% interval for the true value.

The grey systematic bar runs to the corrected value, which allows for the model’s mistakes on the \
hold-out. It assumes that the model errs alike in every group.

The numbers also give a 95% interval for the corrected value, from resampling the group’s \
documents and the hold-out’s. It rests on the same assumption, and needs five documents in each."""
