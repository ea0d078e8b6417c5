"""Tiny bodies with random weights, each beside the same model as transformers runs it."""

import copy

import torch
import transformers

from labcoder.domain.runs import Device, ModelKind, Precision, Recipe, preset
from labcoder.models.neural.decoder import Decoder
from labcoder.models.neural.device import Hardware
from labcoder.models.neural.encoder import Encoder
from tests.tiny_models import SIZES


def build(kind, **more):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **SIZES, initializer_range=0.2, **more)
    return transformers.AutoModel.from_config(config).eval()


def encoders(kind, device, precision=Precision.FP32):
    # ModernBERT's second layer sees only near tokens, which must be fewer than the texts have.
    plain = build(kind, pad_token_id=1, local_attention=8)
    return Encoder(copy.deepcopy(plain), Hardware(Device(device), precision)), plain


def decoders(kind, device):
    model = build(kind, num_key_value_heads=2, head_dim=8)
    plain = Decoder(copy.deepcopy(model), Hardware(Device.CPU, Precision.BF16))
    body = Decoder(model, Hardware(Device(device), Precision.FP32))
    for each in (body, plain):
        torch.manual_seed(1)
        each.add_adapters(preset(ModelKind.LLAMA, Recipe.PUBLISHED))
        for weights in each.matrices():
            torch.nn.init.normal_(weights, std=0.2)
    return body.to(device), plain.model.eval()
