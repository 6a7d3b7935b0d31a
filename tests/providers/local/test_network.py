import random

import numpy as np
import pytest
import tiny_model
from tiny_model import torch

from fairdraw.providers.local.linear import PackedLinear, pack_linear_layers
from fairdraw.providers.local.network import SharingNetwork, load_network

SLOT_BYTES = 2 * 2 * 2 * 4 * 4  # layers, keys and values, heads, their size, float32


def grow_and_compare(network, model, sequences, steps):
    """Extend each sequence at random, and check all logits on the way. Gives the steps taken."""
    rng, taken = random.Random(0), 0
    for _ in range(steps):
        found = {}
        while missing := [tokens for tokens in dict.fromkeys(sequences) if tokens not in found]:
            found |= network.compute(missing)
            taken += 1
        for tokens, logits in found.items():
            np.testing.assert_allclose(logits, tiny_model.logits_after(model, tokens), atol=2e-4)
        sequences = [(*tokens, rng.randrange(10)) for tokens in sequences]
    return taken


def prompts(count, shared, own):
    rng = random.Random(1)
    start = rng.choices(range(10), k=shared)
    return [(*start, *rng.choices(range(10), k=own)) for _ in range(count)]


@pytest.mark.parametrize(
    ("kind", "config", "shares"),
    [
        ("llama", {}, True),
        ("gpt2", {}, True),
        ("qwen2", {"use_sliding_window": True, "sliding_window": 6, "max_window_layers": 1}, True),
        ("bloom", {}, False),
        ("lfm2", {"layer_types": ["conv", "full_attention"]}, False),
    ],
)
def test_every_architecture_gives_its_own_logits(tmp_path, kind, config, shares):
    model = tiny_model.build(tmp_path, kind, **config)
    network = load_network(str(tmp_path), "cpu", 64, 2**20)
    assert isinstance(network, SharingNetwork) == shares
    assert network.context >= 512
    grow_and_compare(network, model, prompts(4, shared=8, own=2), steps=3)


def test_a_model_whose_logits_would_change_does_not_share(tmp_path):
    model = tiny_model.build(tmp_path)
    # Mixes each token with the one before it in the input, as a convolution would.
    model.model.norm.register_forward_hook(lambda _, __, states: states + states.roll(1, 1))
    with pytest.raises(NotImplementedError, match="would change its logits"):
        SharingNetwork(model, 64, 2**20)


def test_a_common_prefix_is_computed_once(tmp_path):
    model = tiny_model.build(tmp_path)
    network = load_network(str(tmp_path), "cpu", 64, 2**20)
    # 100 shared tokens and 3 for each of 8 prompts fill two steps, and each later token one.
    assert grow_and_compare(network, model, prompts(8, shared=100, own=3), steps=3) == 4


@pytest.mark.parametrize(("slots", "own"), [(40, 12), (2000, 300)])
def test_logits_are_right_when_the_cache_overflows_or_rows_share_little(tmp_path, slots, own):
    model = tiny_model.build(tmp_path)
    network = load_network(str(tmp_path), "cpu", 400, slots * SLOT_BYTES)
    assert network.context == min(slots, 512)
    grow_and_compare(network, model, prompts(5, shared=5, own=own), steps=6)


def test_a_layer_is_packed_only_if_no_bit_is_lost():
    if torch.backends.quantized.engine not in ("x86", "fbgemm"):
        pytest.skip("this CPU has no packed product")
    torch.manual_seed(0)
    layers = torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.Linear(8, 8)).requires_grad_(False)
    layers[0].weight.data = (1e-6 * layers[0].weight).bfloat16().float()  # too small for float16
    layers[0].bias.zero_()
    weights = layers[0].weight
    pack_linear_layers(layers)
    assert [type(layer) for layer in layers] == [PackedLinear, torch.nn.Linear]
    assert torch.equal(layers[0](torch.eye(8)), weights.T)


def test_a_16_bit_models_logits_are_not_rounded_to_16_bits(tmp_path):
    tiny_model.build(tmp_path)
    network = load_network(str(tmp_path), "cpu", 64, 2**20, dtype="bfloat16")
    logits = torch.from_numpy(network.compute([(2, 3, 4)])[2, 3, 4])
    assert not torch.equal(logits.bfloat16().float(), logits)


def test_a_cap_on_attention_is_kept(tmp_path):
    model = tiny_model.build(
        tmp_path, "gemma2", attn_logit_softcapping=0.1, query_pre_attn_scalar=1
    )
    model.set_attn_implementation("eager")
    network = load_network(str(tmp_path), "cpu", 64, 2**20)
    grow_and_compare(network, model, prompts(2, shared=8, own=2), steps=1)
