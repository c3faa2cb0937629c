"""Writes the folder pickled: the weights of the folder encoder, laid out as BERTs that were converted from TensorFlow are."""

import json
import shutil
from collections import OrderedDict
from pathlib import Path

import torch
from safetensors.torch import load_file

KEYS = "hidden_act hidden_size intermediate_size max_position_embeddings num_attention_heads num_hidden_layers type_vocab_size vocab_size"

source, folder = Path(__file__).parent / "encoder", Path(__file__).parent / "pickled"
weights: OrderedDict[str, torch.Tensor] = OrderedDict()
for name, tensor in load_file(source / "model.safetensors").items():
    if not name.startswith("classifier"):
        old_name = name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta")
        weights[old_name] = tensor.T.contiguous().T if tensor.dim() == 2 else tensor
folder.mkdir(exist_ok=True)
torch.save(weights, folder / "pytorch_model.bin", _use_new_zipfile_serialization=False)
config = json.loads((source / "config.json").read_text())
(folder / "config.json").write_text(json.dumps({key: config[key] for key in KEYS.split()}, indent=2))
shutil.copy(source / "vocab.txt", folder)
