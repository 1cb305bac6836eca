"""The process in which llama.cpp runs. It is given one line of JSON, and prints its address.

It ends when its input closes, which the system does however the process that started it ends.
"""

import json
import os
import sys

import psutil
import xllamacpp

CONTEXT = 16384  # tokens, which the requests that run at once share
SLOTS = 4  # as many as `compare` sends at once
# Tokens, unless max_tokens is given. SmolLM can repeat itself for ever; another model may be thinking.
LONGEST_REPLY, LONGEST_OF_SMOLLM = 4096, 768


def parameters(file: str, name: str, port: int, key: str) -> xllamacpp.CommonParams:
    params = xllamacpp.CommonParams()
    params.model.path, params.model_alias = file, {name}
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], port, [key]
    params.cors_origins, params.cors_origins_explicit, params.cors_credentials = "", True, False
    params.ui, params.endpoint_slots, params.offline, params.verbosity = False, False, True, 1
    params.n_ctx, params.n_parallel, params.kv_unified = CONTEXT, SLOTS, True
    params.n_predict = LONGEST_OF_SMOLLM if name.startswith("smollm") else LONGEST_REPLY
    params.cache_ram_mib = 1024  # for the starts of earlier prompts
    # The weights are rearranged for the processor, so a mapped file would hold them twice.
    params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _cores()
    return params


def _cores() -> int:
    """More threads than free cores make it many times slower."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, max(psutil.cpu_count(logical=False) or 1, 2), 8)


def main() -> None:
    server = xllamacpp.Server(parameters(**json.loads(sys.stdin.readline())))
    print(server.listening_address, flush=True)
    sys.stdin.read()
    os._exit(0)  # at once, though a reply may be half written


if __name__ == "__main__":
    main()
