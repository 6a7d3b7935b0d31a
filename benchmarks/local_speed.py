"""Time `fairdraw run coin_flip` on SmolLM2-360M through local/ and through Inspect's hf/."""

import json
import subprocess
import tempfile
import time

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"


def replies_per_second(provider: str, to_each_prompt: int, pack: int) -> float:
    sizes = f"-T draws={to_each_prompt} -T pack={pack}"
    line = f"fairdraw run coin_flip --model {provider}/{MODEL} {sizes} --json"
    with tempfile.TemporaryDirectory() as folder:
        start = time.monotonic()
        results = json.loads(subprocess.check_output(line.split(), cwd=folder))["results"]
        seconds = time.monotonic() - start
    replies = sum(result["replies"] for result in results)
    print(f"{provider}/, pack={pack}: {replies} replies in {seconds:.0f} s, start-up included")
    for result in results:
        print(f"  {result['prompt']}: {result['counts']}, {result['verdict']}", flush=True)
    return replies / seconds


if __name__ == "__main__":
    usual = replies_per_second("hf", 100, pack=1)  # it can't give several replies to a call
    for pack in (1, 10):
        gain = replies_per_second("local", 400, pack) / usual
        print(f"  {gain:.1f} times the replies per second of hf/", flush=True)
