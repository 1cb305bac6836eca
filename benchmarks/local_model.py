"""The course's model server against Ollama, on the same weights.

Start Ollama with SmolLM3-3B at Q4_0, and run `python benchmarks/local_model.py URL MODEL`.
"""

import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from course_kit.model.server import serving
from course_kit.model.sources import DEFAULT
from course_lib.llm.client import OpenAIClient
from course_lib.llm.settings import MODEL_NAMES, Settings

TARGETS, MOST_MEMORY = {1: 1.4, 4: 2.0}, 5e9
TOKENS, ROUNDS = 64, 2
ANIMALS = iter(["cat", "dog", "fox", "owl", "bee", "elk", "yak", "eel", "hen", "ram"] * 3)


def tokens_a_second(llm: OpenAIClient, at_once: int) -> float:
    """Tokens written, over the whole wait. That includes reading the prompts."""

    def story(animal: str) -> int:
        messages = [{"role": "user", "content": f"Tell me a long story about one {animal}."}]
        return llm.chat(messages, temperature=0, max_tokens=TOKENS).usage.completion_tokens

    animals, began = [next(ANIMALS) for _ in range(at_once)], time.perf_counter()
    with ThreadPoolExecutor(at_once) as pool:
        return sum(pool.map(story, animals)) / (time.perf_counter() - began)


if __name__ == "__main__":
    url, name = sys.argv[1:]
    missed = False
    with serving(DEFAULT) as server:
        ours = OpenAIClient(Settings(*(server.settings[n] for n in MODEL_NAMES), timeout=900))
        ollama = OpenAIClient(Settings(name, None, url, timeout=900))
        for llm in (ours, ollama):  # load the weights, and read the fixed start of the prompt
            llm.chat([{"role": "user", "content": "Hello"}], max_tokens=1)
        for at_once, target in TARGETS.items():
            turns = [
                [tokens_a_second(llm, at_once) for llm in (ours, ollama)] for _ in range(ROUNDS)
            ]
            now, peer = map(statistics.mean, zip(*turns, strict=True))
            print(f"{at_once} at once: {now:.1f} against {peer:.1f}, {now / peer:.2f} times.")
            missed |= now / peer < target
        memory = psutil.Process(server.process.pid).memory_info().rss
    print(f"Memory: {memory / 1e9:.1f} GB.")
    sys.exit(missed or memory > MOST_MEMORY)
