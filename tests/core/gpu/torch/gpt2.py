"""Compares the GPT-2 example, whose path is the argument, with transformers on a random model."""

import json
import os
import subprocess
import sys
import tempfile
import time

import torch
from transformers import GPT2Config, GPT2LMHeadModel

PROMPT, NEW = [15496, 11, 314, 716, 257], 251

torch.manual_seed(0)
model = GPT2LMHeadModel(GPT2Config()).eval()
with torch.no_grad():
    # The biases start as zeros and the gains as ones, which would hide a mix-up.
    for parameter in model.parameters():
        if parameter.dim() == 1:
            parameter += 0.1 * torch.randn_like(parameter)
folder = tempfile.TemporaryDirectory()
model.save_pretrained(folder.name)
model.cuda()


def example(*options):
    """Returns its tokens, and how many it made in a second."""
    command = [sys.argv[1], folder.name, "--new", str(NEW), *options, *map(str, PROMPT)]
    variables = {**os.environ, "PYTHONPATH": os.environ.get("SUITE_WHEELS", "")}
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), float(done.stderr.split()[0])


@torch.no_grad()
def eager_loop(tokens):
    """Returns how many steps transformers makes in a second, with its cache and one token a step."""
    token, cache = torch.tensor([tokens[:1]], device="cuda"), None
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in tokens[1:]:
        output = model(token, past_key_values=cache, use_cache=True)
        token, cache = output.logits[:, -1:].argmax(-1), output.past_key_values
    torch.cuda.synchronize()
    return (len(tokens) - 1) / (time.perf_counter() - start)


for precision, tolerance in [([], 2e-3), (["--f16"], 3e-2)]:
    for mode in [[], ["--eager"]]:
        file = os.path.join(folder.name, "logits")
        tokens, _ = example(*precision, *mode, "--logits", file)
        with open(file, "rb") as logits:
            ours = torch.frombuffer(bytearray(logits.read()), dtype=torch.float32).view(len(tokens) - 1, -1)
        with torch.no_grad():
            theirs = model(torch.tensor([tokens[:-1]], device="cuda")).logits[0].cpu()
        error = (ours - theirs).abs().max().item()
        print(f"{precision + mode}: logits of up to {theirs.abs().max():.1f} differ by at most {error:.1e}")
        assert error < tolerance
        assert tokens == PROMPT + ours.argmax(-1)[len(PROMPT) - 1 :].tolist()

for precision, dtype in [([], torch.float32), (["--f16"], torch.float16)]:
    model.to(dtype)
    theirs = max(eager_loop(tokens) for _ in range(2))
    graph, eager = example(*precision)[1], example(*precision, "--eager")[1]
    print(f"{dtype}, tokens a second: graph {graph:.0f}, eager {eager:.0f}, transformers {theirs:.0f}")
