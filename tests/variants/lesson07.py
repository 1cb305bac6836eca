from answers import Variants

VARIANTS = {
    "07-method": Variants(
        [
            ("is_satisfied(critique)", "False", "after an approval"),
            ("range(max_rounds)", "range(max_rounds + 1)", "after the last round"),
            ("is_satisfied(critique)", '"approved" in critique', "only mentions approval"),
            ("Critique: {critique}", "", "its critique"),
            ("CRITIC_PROMPT, request)", "CRITIC_PROMPT, task)", "latest draft"),
        ],
        """
        def my_reflection(task, llm, max_rounds):
            history = [ask(llm, "Write.", task)]
            while len(history) // 2 < max_rounds:
                critique = ask(llm, f"Criticise this answer to {task}", history[-1])
                if critique.endswith("Verdict: approved"):
                    return history[-1]
                history.append(critique)
                history.append(ask(llm, "Improve the last one.", " / ".join([task, *history])))
            return history[-1]
        """,
    ),
    "07-verdict": Variants(
        [
            ('bare == "VERDICT:APPROVE"', '"VERDICT:APPROVE" in bare', "say no more"),
            ("critique.strip()", "critique", "Blank lines"),
            ("last.upper()", "last", "letter case"),
            ('.replace("*", "")', "", "bold"),
        ],
        """
        import re
        def approves(critique):
            return bool(re.search(r"(?i)(^|\\n)[* ]*verdict[* ]*:[* ]*approve[*.\\s]*\\Z", critique))
        """,
    ),
    "07-stale-memory": Variants(
        [
            ("list(memory)", "memory or improve.__dict__.setdefault('kept', [])", "earlier run"),
            ("list(memory)", "[]", "caller's notes"),
            ("list(memory)", "memory or []", "caller's list"),
            ("*memory, what", "*memory[-2:], what", "own history"),
        ],
        """
        def improve(task, llm, rounds, memory=None):
            log = task + "".join(memory or [])
            for call in range(2 * rounds + 1):
                text = llm.chat([{"role": "user", "content": log}]).text
                log += ("\\nDraft: ", "\\nCritique: ")[call % 2] + text
            return text
        """,
    ),
    "07-oscillation": Variants(
        [
            ("map(program, drafts)", "map(program, drafts[-1:])", "every earlier draft"),
            ("ast.dump(ast.parse(code))", "code", "Comments and spacing"),
            ("return code", "return None", "as text"),
            ("refine(draft)\n", "refine(drafts[0])\n", "latest draft"),
        ],
        """
        def refine_until_repeat(draft, refine, rounds):
            seen = {}
            while True:
                try:
                    key = ast.unparse(ast.parse(draft))
                except SyntaxError:
                    key = draft
                repeated = key in seen
                seen.setdefault(key, draft)
                if repeated or len(seen) > rounds:
                    return list(seen.values())
                draft = refine(draft)
        """,
    ),
    "07-two-critics": Variants(
        [
            ('critique.strip() != "OK"', '"OK" not in critique', "just OK"),
            ("on {criterion} alone", "on {criteria}", "and no other"),
            ("Draft: {draft}", "", "hold the draft"),
            ("= critique\n", "= critique\n            break\n", "call of its own"),
        ],
        """
        def review(draft, criteria, llm):
            def ask(criterion):
                system = {"role": "system", "content": f"Review {criterion}. Say OK if fine."}
                return llm.chat([system, {"role": "user", "content": draft}]).text
            return {c: text for c in criteria if (text := ask(c)).split() != ["OK"]}
        """,
    ),
}
