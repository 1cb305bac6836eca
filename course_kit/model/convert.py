"""Writes a publisher's weights as one GGUF file, which holds all that llama.cpp needs."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import LocalTensor, SafetensorsLocal
from tqdm import tqdm

from course_lib.language import tr

Kind = gguf.GGMLQuantizationType
TEMPLATE = Path(__file__).with_name("smollm3.jinja")


def convert(model: dict[str, Any], downloads: Path, target: Path) -> None:
    """`model` is a row of published.toml. One tensor at a time is in memory."""
    shape = model["shape"]
    out = gguf.GGUFWriter(target, model["architecture"])
    out.add_name(model["name"])
    out.add_file_type(gguf.LlamaFileType[f"MOSTLY_{model['bits']}"])
    out.add_chat_template(TEMPLATE.read_text(encoding="utf-8"))
    _add_shape(out, shape)
    out.add_tokenizer_pre(model["tokenizer"])
    _add_vocabulary(out, json.loads((downloads / "tokenizer.json").read_bytes()))

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, shape["layers"])
    tensors = {
        names.get_name(name, try_suffixes=[".weight"]) or name: tensor
        for shard in sorted(downloads.glob("*.safetensors"))
        for name, tensor in SafetensorsLocal(shard).tensors.items()
    }
    kinds = {name: _kind(name, tensor, model["bits"]) for name, tensor in tensors.items()}
    for name, tensor in tensors.items():
        size = int(np.prod(gguf.quant_shape_to_byte_shape(tensor.shape, kinds[name])))
        out.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, kinds[name])
    try:
        out.write_header_to_file()
        out.write_kv_data_to_file()
        out.write_ti_data_to_file()
        for name, tensor in tqdm(tensors.items(), tr("Converting"), unit="", mininterval=1):
            out.write_tensor_data(gguf.quantize(_weights(name, tensor, shape), kinds[name]))
    finally:
        out.close()


def _add_shape(out: gguf.GGUFWriter, shape: dict[str, Any]) -> None:
    out.add_block_count(shape["layers"])
    out.add_context_length(shape["context"])
    out.add_embedding_length(shape["width"])
    out.add_feed_forward_length(shape["inner_width"])
    out.add_head_count(shape["heads"])
    out.add_head_count_kv(shape["key_heads"])
    out.add_layer_norm_rms_eps(shape["epsilon"])
    out.add_rope_freq_base(shape["rope"])
    out.add_bos_token_id(shape["first_token"])
    out.add_eos_token_id(shape["last_token"])
    out.add_add_bos_token(False)


def _add_vocabulary(out: gguf.GGUFWriter, tokenizer: dict[str, Any]) -> None:
    numbers, types = dict(tokenizer["model"]["vocab"]), {}
    for added in tokenizer["added_tokens"]:
        numbers[added["content"]] = added["id"]
        types[added["content"]] = "CONTROL" if added["special"] else "USER_DEFINED"
    tokens = sorted(numbers, key=numbers.__getitem__)
    merges = tokenizer["model"]["merges"]
    out.add_tokenizer_model("gpt2")
    out.add_token_list(tokens)
    out.add_token_types([gguf.TokenType[types.get(token, "NORMAL")] for token in tokens])
    out.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])


def _kind(name: str, tensor: LocalTensor, bits: str) -> Kind:
    if len(tensor.shape) == 1:
        return Kind.F32
    # The embeddings are the output layer too, where few bits do the most harm.
    return Kind.Q8_0 if name == "token_embd.weight" else gguf.GGMLQuantizationType[bits]


def _weights(name: str, tensor: LocalTensor, shape: dict[str, Any]) -> np.ndarray:
    place = tensor.data_range  # read, and not mapped: Windows cannot remove a mapped file
    raw = np.fromfile(place.filename, np.uint8, place.size, offset=place.offset)
    weights = gguf.dequantize(raw.reshape(*tensor.shape[:-1], -1), Kind.BF16)
    heads = {"attn_q": shape["heads"], "attn_k": shape["key_heads"]}.get(name.split(".")[-2])
    if heads:  # llama.cpp rotates neighbouring rows together, and the publisher a head's two halves
        weights = weights.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2)
    return weights.reshape(tensor.shape)
