from answers import Variants

VARIANTS = {
    "03-reworded": Variants(
        [
            ("text.lower()", "text", "Letter case"),
            ('re.findall(r"\\w+", text.lower())', "text.lower().split()", "Punctuation"),
            ('tool == "calculator"', "False", "For the calculator"),
            ("len(actions) >= times and ", "", "fewer actions"),
        ],
        """
        def is_rewording(actions, times):
            forms = []
            for tool, text in actions[-times:]:
                words = sorted("".join(c if c.isalnum() else " " for c in text.lower()).split())
                forms.append((tool, "".join(text.split()) if tool == "calculator" else words))
            return forms.count(forms[0]) == times
        """,
    ),
    "03-cycle": Variants(
        [
            ("// 2 + 1", "- len(actions) // 2", "fill the whole list"),
            ("range(1, len(actions) // 2 + 1)", "range(len(actions) // 2, 0, -1)", "shortest"),
            ("range(1, len(actions) // 2 + 1)", "range(1, min(3, len(actions)))", "block of 3"),
        ],
        """
        def cycle_length(actions):
            back = actions[::-1]
            return next((n for n in range(1, len(back)) if back[:n] * 2 == back[: 2 * n]), 0)
        """,
    ),
    "03-ungrounded": Variants(
        [
            ("[task, *observations]", "observations", "from the task"),
            ("-?", "", "minus sign"),
            ("(?:,\\d{3})*", "", "thousands"),
            ('"\\n".join', '"".join', "run together"),
        ],
        """
        def ungrounded(answer, task, observations):
            def values(text):
                return map(float, re.findall(r"-?[0-9]+\\.?[0-9]*", text.replace(",", "")))
            seen = {value for text in observations + [task] for value in values(text)}
            return list(filter(lambda value: value not in seen, values(answer)))
        """,
    ),
    "03-greedy": Variants(
        [
            ('"[": 1, ', "", "matching bracket"),
            ("found.end() : position]", "found.end() : text.rindex(']')]", "model invented"),
            (
                "position]\n    return None",
                "position]\n    return found[1], text[found.end() :]",
                "never closed",
            ),
        ],
        """
        def first_action(text):
            name, _, rest = text.partition("Action: ")[2].partition("[")
            for end in re.finditer("]", rest):
                inside = rest[: end.start()]
                if inside.count("[") == inside.count("]"):
                    return name, inside
        """,
    ),
}
