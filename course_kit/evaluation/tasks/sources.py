"""The public files that the course uses, each pinned to a commit. docs/data.md has the credits."""

from .downloads import PublicFile

_URL_NLP = "google-research/url-nlp/452a21ad3dae5668c06ceeac21ff073e1e40f9be"
_REFLEXION = "noahshinn/reflexion/218cf0ef1df84b05ce379dd4a8e47f17766733a0"
_GSM8K = "openai/grade-school-math/3101c7d5072418e28b9008a6636bde82a006892c"
_HUMANEVAL = "openai/human-eval/6d43fb980f9fee3c892a914eda09951f772ad10d"
_BFCL = (
    "ShishirPatil/gorilla/6ea57973c7a6097fd7c5915698c54c17c5b1b6c8/"
    "berkeley-function-call-leaderboard/bfcl_eval/data"
)
_TREE = "princeton-nlp/tree-of-thought-llm/ab400345c5ea39d28ea6d7d3be0e417b11113c87"

MGSM_CHINESE = PublicFile(
    f"{_URL_NLP}/mgsm/mgsm_zh.tsv",
    "b2fa63151022370a0de1f4211c8c284eae74b0f5a3b003b1d5982c0d4a73f661",
)
HOTPOTQA_REACT_LOG = PublicFile(
    f"{_REFLEXION}/hotpotqa_runs/root/ReAct/base/100_questions_5_trials.txt",
    "a0c5a57931e35f848bc3a71f6d0e0c6c93c9fe56ec0c8c79e3bd798dd95e7efe",
)
HOTPOTQA_REFLEXION_LOG = PublicFile(
    f"{_REFLEXION}/hotpotqa_runs/root/ReAct/reflexion/100_questions_5_trials.txt",
    "f6bb70df2c52188baedf213ddf76f9b0d505a285102ed97e68568e2596b7a3e1",
)
HUMANEVAL_GPT4_LOG = PublicFile(
    f"{_REFLEXION}/programming_runs/root/simple_human_eval_py_logging/"
    "humaneval-py..gz_simple_1_gpt-4_pass_at_k_1_py.jsonl",
    "04021b949609361836777664260eddf34f63d23d03693dab43ec90e2ef1d7ee5",
)
GSM8K = PublicFile(
    f"{_GSM8K}/grade_school_math/data/test.jsonl",
    "3730d312f6e3440559ace48831e51066acaca737f6eabec99bccb9e4b3c39d14",
)
HUMANEVAL = PublicFile(
    f"{_HUMANEVAL}/data/HumanEval.jsonl.gz",
    "b796127e635a67f93fb35c04f4cb03cf06f38c8072ee7cee8833d7bee06979ef",
)
BFCL_REQUESTS = PublicFile(
    f"{_BFCL}/BFCL_v4_multiple.json",
    "aef168155ebd74b7ac2401198b201343bc7d16d7a3d7e0d4e6d8ee82c6969b2a",
)
BFCL_CALLS = PublicFile(
    f"{_BFCL}/possible_answer/BFCL_v4_multiple.json",
    "244e00ce9395df948bcafc7bee64e8f9c87ef70887587d83cae45b13699f3047",
)
GAME24_CHAIN_LOG = PublicFile(
    f"{_TREE}/logs/game24/gpt-4_0.7_naive_cot_sample_100_start900_end1000.json",
    "fd2850ed9f9265129d9dca1d9de306e2026bdf0e367668eb99146e64922d6824",
)
GAME24_DIRECT_LOG = PublicFile(
    f"{_TREE}/logs/game24/gpt-4_0.7_naive_standard_sample_100_start900_end1000.json",
    "1147c5c0bd61d59ce7320bb11dd2b897f56cf19e1dade865bf4649f63173169d",
)
GAME24_TREE_LOG = PublicFile(
    f"{_TREE}/logs/game24/gpt-4_0.7_propose1_value3_greedy5_start900_end1000.json",
    "e08f019024c99e83e540f8feec99acf619f30b0cf047278a03f62ff45888571b",
)
