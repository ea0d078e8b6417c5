"""Folders of models with random weights, for a computer that cannot download any."""

from pathlib import Path

import tokenizers
import torch
import transformers

from labcoder.domain.runs import Family
from labcoder.models.neural.rehearsal import config_of
from labcoder.models.shape import Shape

_PIECES = 6000
"""With so many, English comes to about as many tokens as with a real model's tokenizer."""


def write_random_model(folder: Path, shape: Shape, texts: list[str]) -> None:
    is_bert = shape.family is Family.BERT
    pieces = tokenizers.Tokenizer(tokenizers.models.BPE(unk_token="<pad>"))
    pieces.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    pieces.decoder = tokenizers.decoders.ByteLevel()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=min(_PIECES, shape.vocabulary),
        special_tokens=["<pad>", "<s>", "</s>"],
        initial_alphabet=tokenizers.pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    pieces.train_from_iterator(texts, trainer)
    pieces.post_processor = tokenizers.processors.TemplateProcessing(
        "<s> $A </s>" if is_bert else "<s> $A", special_tokens=[("<s>", 1), ("</s>", 2)]
    )
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=pieces, pad_token="<pad>", bos_token="<s>", eos_token="</s>"
    ).save_pretrained(folder)
    config = config_of(shape)
    kind = transformers.AutoModel if is_bert else transformers.AutoModelForCausalLM
    with torch.device("cuda" if torch.cuda.is_available() else "cpu"):
        model = kind.from_config(config, dtype=torch.float32 if is_bert else torch.bfloat16)
    model.save_pretrained(folder)
