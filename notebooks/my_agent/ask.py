"""Questions about a folder, from a terminal: python ask.py FOLDER"""

import sys

from course_lib import LLMError, Run, get_llm
from course_lib.agents.lesson12 import search_once, with_source
from course_lib.tools import folder_tools

runs: list[Run] = []
try:
    llm, tools = get_llm(), folder_tools(sys.argv[1] if sys.argv[1:] else input("Which folder? "))
    while question := input("Ask, or press Enter to stop: ").strip():
        runs.append(search_once(question, llm, tools, history=runs))
        print(with_source(runs[-1]))
except (EOFError, KeyboardInterrupt):
    print()
except (LLMError, OSError, ValueError) as error:  # each names its cause
    sys.exit(str(error))
