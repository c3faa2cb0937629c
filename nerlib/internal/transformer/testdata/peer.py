"""Writes models, with what Python's transformers makes of some sequences, for the tests beside this folder.

    python peer.py FOLDER          tiny random models of each family
    python peer.py FOLDER NAME...  those models of the hub

Each gets a folder with config.json, model.safetensors and expected.json. A tiny tagger also gets vocab.txt,
and gradients.safetensors: the gradient of the sum of its last states, each times the sine of its index.
"""

import json
import string
import sys
from pathlib import Path

import torch
import transformers
from huggingface_hub import hf_hub_download
from safetensors.torch import save_file

type Settings = dict[str, int | float | str | list[str]]

SENTENCES = [
    "Yes",
    "Marta Okonkwo left the Bank of Lisbon for Nairobi on Tuesday.",
    "El paciente ingresó en Zaragoza; 東京 and Київ were told by @relief_desk :)",
    "The committee met again, and nobody from Geneva came. " * 16,
]
VOCABULARY = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", *string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase)]
LABELS = dict(enumerate(["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]))
TAGGER = "ForTokenClassification"
LONG = 540  # subwords, which tuning takes in two tiles

MODERN: Settings = {"pad_token_id": 1, "bos_token_id": 2, "cls_token_id": 2, "eos_token_id": 3, "sep_token_id": 3}
RELATIVE: Settings = {"relative_attention": True, "pos_att_type": ["p2c", "c2p"], "position_biased_input": False}
V3: Settings = RELATIVE | {"share_att_key": True, "norm_rel_ebd": "layer_norm", "position_buckets": 256}
VARIANTS: dict[str, tuple[str, Settings]] = {
    "bert": ("bert", {}),
    "distilbert": ("distilbert", {}),
    "roberta": ("roberta", {}),
    "xlm-roberta": ("xlm-roberta", {}),
    "camembert": ("camembert", {}),
    "electra": ("electra", {"embedding_size": 32}),
    "electra-small": ("electra", {"embedding_size": 20}),
    "modernbert": ("modernbert", MODERN | {"max_position_embeddings": LONG, "num_hidden_layers": 4}),
    "modernbert-biased": (
        "modernbert",
        MODERN
        | dict.fromkeys(["norm_bias", "attention_bias", "mlp_bias", "classifier_bias"], True)
        | {"local_attention": 9, "global_attn_every_n_layers": 2, "local_rope_theta": 50.0},
    ),
    "deberta-v3": ("deberta-v2", V3 | {"max_position_embeddings": LONG, "max_relative_positions": 512}),
    "deberta-v2": ("deberta-v2", V3 | {"position_buckets": 16, "conv_kernel_size": 3, "conv_act": "gelu", "pos_att_type": "p2c|c2p"}),
    "deberta-unshared": ("deberta-v2", RELATIVE | {"max_relative_positions": 12, "conv_kernel_size": 5, "type_vocab_size": 2}),
    "deberta-p2c": ("deberta-v2", RELATIVE | {"pos_att_type": ["p2c"], "embedding_size": 24, "position_biased_input": True}),
    "deberta-c2p": ("deberta-v2", V3 | {"pos_att_type": ["c2p"], "position_buckets": 8, "max_relative_positions": 65}),
    "deberta-absolute": ("deberta-v2", {}),
}


def expect(model: transformers.PreTrainedModel, sequences: list[list[int]], folder: Path) -> None:
    cases, done = [], 0
    for ids in sequences:
        out = model.eval()(torch.tensor([ids]), output_hidden_states=True)
        states = torch.cat(out.hidden_states)
        logits = out.logits[0].tolist() if "logits" in out else None
        cases.append({"IDs": ids, "Last": states[-1].tolist(), "Mean": states[1:].mean(0).tolist(), "Logits": logits})
        if states.requires_grad:
            last = states[-1].flatten()
            (last * torch.arange(done, done + len(last)).sin()).sum().backward()
            done += len(last)
    (folder / "expected.json").write_text(json.dumps(cases))


def tiny(root: Path, variant: str, head: str, stored: torch.dtype, width: int) -> None:
    family, own = VARIANTS[variant]
    settings: Settings = {"hidden_size": width, "num_hidden_layers": 3, "num_attention_heads": 4, "max_position_embeddings": 200}
    settings |= {"hidden_dim" if family == "distilbert" else "intermediate_size": 2 * width + 6} | own
    config = transformers.AutoConfig.for_model(family, vocab_size=len(VOCABULARY), id2label=LABELS, **settings)
    model = getattr(transformers, "AutoModel" + head).from_config(config).requires_grad_(False)
    for name, weights in model.named_parameters():  # as initialised, biases are zero and attention is even
        is_gain = weights.dim() == 1 and name.endswith("weight")
        weights.normal_(float(is_gain), 0.2 if weights.dim() == 1 else width**-0.5)
    folder = root / f"{variant}{head}-{str(stored).removeprefix('torch.')}"
    model.to(stored).save_pretrained(folder)
    model = type(model).from_pretrained(folder, dtype=torch.float32)  # or its rotary frequencies would stay rounded
    window = config.max_position_embeddings - 2 * (family in ("roberta", "xlm-roberta", "camembert"))
    sequences = [torch.randint(len(VOCABULARY), (n,)).tolist() for n in (1, 2, 17, 49, window)]
    expect(model.requires_grad_(head == TAGGER), sequences, folder)
    if head == TAGGER:
        (folder / "vocab.txt").write_text("\n".join(VOCABULARY))
        gradients = {name: torch.zeros_like(w) if w.grad is None else w.grad for name, w in model.named_parameters()}
        save_file(gradients, folder / "gradients.safetensors")


def pretrained(root: Path, name: str) -> None:
    folder = root / Path(name).name
    folder.mkdir()
    for file in ("config.json", "model.safetensors"):
        (folder / file).symlink_to(hf_hub_download(name, file))
    tags = TAGGER in (folder / "config.json").read_text()
    model = (transformers.AutoModelForTokenClassification if tags else transformers.AutoModel).from_pretrained(folder)
    expect(model.requires_grad_(False), transformers.AutoTokenizer.from_pretrained(name)(SENTENCES)["input_ids"], folder)


def main() -> None:
    torch.manual_seed(1)
    torch.set_num_threads(1)
    root, names = Path(sys.argv[1]), sys.argv[2:]
    for name in names:
        pretrained(root, name)
    if not names:
        for variant in VARIANTS:
            tiny(root, variant, TAGGER, torch.float32, 32)
        for variant in "bert", "distilbert", "roberta", "electra-small", "modernbert-biased", "deberta-v2":
            tiny(root, variant, "", torch.float16, 40)
        tiny(root, "bert", "", torch.bfloat16, 80)


if __name__ == "__main__":
    main()
