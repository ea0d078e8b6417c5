"""Writes the study that stands for today's format: python tests/make_fixture.py

Run it once for each format, just before the release. Every later version must open the result,
export from it what this version did, and apply its runs. The text is made up.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from notes import VOCABULARY, coded_rows, sentences, write_csv
from transformers import BertConfig, BertModel, BertTokenizer

from labcoder.study.upgrade import FORMAT


def write_bert(folder):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *VOCABULARY]
    BertTokenizer(vocab={word: index for index, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "max_position_embeddings": 64}
    config = BertConfig(vocab_size=len(words), num_hidden_layers=1, num_attention_heads=2, **sizes)
    BertModel(config).save_pretrained(folder)


def answers():
    """An answer's score is the number of its comparisons."""
    texts = (" ".join(sentences(n, 2, every=n % 2 + 1)[n % 3 == 0 :]) for n in range(100, 160))
    return [
        {"document": f"pupil {n // 2}", "item": f"Q{n // 3 % 2 + 1}", "text": text}
        | {"score": text.count("than")}
        for n, text in enumerate(texts)
    ]


def make(scratch, target):
    def labcoder(*arguments):
        subprocess.run([sys.executable, "-m", "labcoder", *arguments], check=True, cwd=scratch)

    write_bert(scratch / "tiny")
    uncoded = [row | {"more": ""} for row in coded_rows(5, first=25)]
    write_csv(scratch / "notes.csv", coded_rows(25) + uncoded)
    write_csv(scratch / "answers.csv", answers())
    items = [{"item": f"Q{n}", "task": f"Compare {n}.", "rubric": "A point each."} for n in (1, 2)]
    write_csv(scratch / "items.csv", items)
    table = ("--text", "text", "--document", "document")
    scale = ("--item", "item", "--scale", "score", "--levels", "0,1,2", "--items", "items.csv")
    labcoder("import", "study", "notes.csv", *table, "--code", "more")
    labcoder("code", "study", "more", "--summary", "Ranks two things")
    labcoder("draw", "study", "--by", "lab", "--each", "1", "--seed", "0")
    labcoder("import", "study", "answers.csv", *table, *scale)
    labcoder("withdraw", "study", "note 29", "--yes")
    labcoder("split", "study", "note 26", "1", "--before", "than")
    labcoder("note", "study", "note 1", "2", "--memo", "A near miss", "--flag")
    coders = ("--coder", "Coder 1", "--coder", "Second")
    labcoder("round", "study", *coders, "--from", "sample", "--documents", "2")
    labcoder("send", "study", "work.labpacket", "--coder", "Second")
    labcoder("receive", "work.labpacket", "--in", "laptop")
    labcoder("relabel", "laptop/work", "note 27", "1", "more", "no")
    labcoder("send-back", "laptop/work", "reply.labpacket")
    labcoder("merge", "study", "reply.labpacket")
    labcoder("adapt", "study", "--uncoded", "--item", "Q1", "--base", "tiny", "--epochs", "1")
    labcoder("train", "study", "--model", "bow", "--code", "more", "--trials", "2")
    labcoder("train", "study", "--model", "bow", "--code", "score", "--trials", "1")
    bert = ("--model", "bert", "--base", "tiny", "--code", "more", "--trials", "1")
    labcoder("train", "study", *bert, "--set", "learning_rate=0.01", "--set", "precision=fp32")
    labcoder("rename", "study", "bow-1", "First try")
    labcoder("export", "study", "exported.csv")
    left_out = shutil.ignore_patterns(".lock", ".working", ".queue", "backups")
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(scratch / "study", target / "study", ignore=left_out)
    for name in ("exported.csv", "work.labpacket", "reply.labpacket"):
        shutil.copy(scratch / name, target)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        make(Path(folder), Path(__file__).resolve().parent / "fixtures" / f"format-{FORMAT}")
