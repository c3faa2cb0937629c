"""Prints the ids that Hugging Face's tokenizers gives to each word: piece_ids.py FOLDER < words.json > ids.json."""

import json
import sys
from pathlib import Path

from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer, Tokenizer, pre_tokenizers


def load(folder: Path) -> Tokenizer:
    if (folder / "tokenizer.json").exists():
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    if (folder / "vocab.txt").exists():
        lowercase = json.loads((folder / "tokenizer_config.json").read_text())["do_lower_case"]
        return Tokenizer.from_str(BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=lowercase).to_str())
    return Tokenizer.from_str(ByteLevelBPETokenizer(str(folder / "vocab.json"), str(folder / "merges.txt")).to_str())


def main() -> None:
    tokenizer = load(Path(sys.argv[1]))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # a word that spells one is plain text
    if isinstance(tokenizer.pre_tokenizer, pre_tokenizers.ByteLevel):
        tokenizer.pre_tokenizer.add_prefix_space = True
    words = json.load(sys.stdin.buffer)
    json.dump([tokenizer.encode([word], is_pretokenized=True, add_special_tokens=False).ids for word in words], sys.stdout)


if __name__ == "__main__":
    main()
