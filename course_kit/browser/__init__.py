"""All that differs in the browser edition, which `course_kit/publish/lite.py` builds.

`start.js` starts Python in a web worker, and calls `kernel.py`, which makes `host.py` the host.
`page.js` is the other end, in JupyterLab's page, and holds the learner's files. `mirror.py` gives
Python a copy of those.
"""
