"""Networks with random weights, small enough to train in a second."""

from tests.notes import VOCABULARY

WORDS = ["<s>", "</s>", "<unk>", ".", ":", "yes", "no", "answer", "sentence", *VOCABULARY]
SIZES = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "intermediate_size": 48,
    "vocab_size": len(WORDS),
}


def write_decoder(folder, kind="llama", **changes):
    import tokenizers
    import torch
    import transformers

    vocabulary = {word: index for index, word in enumerate(WORDS)}
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "<unk>"))
    words.normalizer = tokenizers.normalizers.Lowercase()
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    words.post_processor = tokenizers.processors.TemplateProcessing("<s> $A", None, [("<s>", 0)])
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=words, bos_token="<s>", eos_token="</s>"
    ).save_pretrained(folder)
    torch.manual_seed(0)
    own = {"num_key_value_heads": 2, "head_dim": 8, "initializer_range": 0.2}
    own |= {"max_position_embeddings": 256, "bos_token_id": 0, "eos_token_id": 1}
    config = transformers.AutoConfig.for_model(kind, **SIZES | own | changes)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return folder
