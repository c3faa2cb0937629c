"""Writes the small files beside it with torch.save: the tests read them, and the fuzzer starts from them."""

from collections import OrderedDict
from pathlib import Path

import torch

counted = torch.arange(24.0)
state: OrderedDict[str, torch.Tensor] = torch.nn.Module().state_dict()  # it has the attribute _metadata
state.update(
    matrix=counted.view(4, 6),
    transposed=counted.view(4, 6).T,
    part=counted.view(4, 6)[1:3, 2:5],
    tail=counted[20:],
    cube=counted.view(2, 3, 4).permute(2, 0, 1)[:2],
    half=counted[:3].half(),
    bfloat=counted[:3].bfloat16(),
    parameter=torch.nn.Parameter(counted[1:3].clone()),
    position_ids=torch.arange(3).expand(1, -1),
    repeated=counted[:2].expand(5, 2),
    empty=torch.zeros(0),
)
here = Path(__file__).parent
torch.save(state, here / "zip.bin")
torch.save(state, here / "zip-protocol4.bin", pickle_protocol=4)
torch.save(state, here / "stream.bin", _use_new_zipfile_serialization=False)
torch.save(dict(state), here / "stream-protocol5.bin", pickle_protocol=5, _use_new_zipfile_serialization=False)
